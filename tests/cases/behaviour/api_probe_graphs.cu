// Graphs and capture, with arguments at the edges and calls out of order.
#include "probe.h"
#include <thread>

__global__ void idle() {}

__global__ void put(int *place, int value) {
    *place = value;
}

__device__ int variable;

static void nothing(void *) {}

constexpr cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind Across = cudaMemcpyDeviceToDevice, Any = cudaMemcpyDefault;
constexpr cudaStreamCaptureMode Global = cudaStreamCaptureModeGlobal;

alignas(4096) static char host[8192];
static char *device, *pinned;
static void *p;
static cudaStream_t s, other, blocking;
static cudaEvent_t e, done;
static cudaGraph_t g, copy, empty;
static cudaGraphExec_t x, ready;
static cudaGraphNode_t a, b, c, node, foreign, list[4], list2[4];
static cudaStreamCaptureStatus state;
static size_t count;

static void shapes() {
    cudaGraphNodeType type;
    cudaGraphNode_t null = nullptr;
    ASK(cudaGraphCreate(nullptr, 0));
    ASK(cudaGraphCreate(&g, 1));
    ASK(cudaGraphDestroy(nullptr));
    cudaGraphCreate(&g, 0);
    ASK(cudaGraphClone(nullptr, g));
    ASK(cudaGraphClone(&copy, nullptr));
    GET(count, cudaGraphGetNodes(g, list, &(count = 4)));
    GET(count, cudaGraphGetNodes(g, list, &(count = 0)));
    ASK(cudaGraphAddEmptyNode(nullptr, g, nullptr, 0));
    ASK(cudaGraphAddEmptyNode(&a, nullptr, nullptr, 0));
    ASK(cudaGraphAddEmptyNode(&a, g, nullptr, 1));
    ASK(cudaGraphAddEmptyNode(&a, g, &null, 1));
    ASK(cudaGraphAddEmptyNode(&a, g, &null, 0));
    ASK(cudaGraphAddEmptyNode(&b, g, &a, 1));
    ASK(cudaGraphAddEmptyNode(&c, g, &a, 1));
    cudaGraphClone(&copy, g);
    ASK(cudaGraphNodeFindInClone(&foreign, a, copy));
    ASK(cudaGraphNodeFindInClone(nullptr, a, copy));
    ASK(cudaGraphNodeFindInClone(&node, nullptr, copy));
    ASK(cudaGraphNodeFindInClone(&node, a, g));
    ASK(cudaGraphNodeFindInClone(&node, foreign, copy));
    ASK(cudaGraphAddEmptyNode(&node, g, &foreign, 1));
    ASK(cudaGraphAddDependencies(g, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphAddDependencies(nullptr, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphAddDependencies(g, nullptr, &b, nullptr, 1));
    ASK(cudaGraphAddDependencies(g, &a, &b, nullptr, 1));
    ASK(cudaGraphAddDependencies(g, &foreign, &b, nullptr, 1));
    ASK(cudaGraphRemoveDependencies(g, nullptr, nullptr, nullptr, 0));
    ASK(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    cudaGraphNode_t from[] = {b, b}, to[] = {c, c};
    ASK(cudaGraphAddDependencies(g, from, to, nullptr, 2));
    GET(count, cudaGraphGetEdges(g, nullptr, nullptr, nullptr, &count));
    ASK(cudaGraphAddDependencies(g, from, to, nullptr, 1));
    ASK(cudaGraphRemoveDependencies(g, from, to, nullptr, 2));
    GET(count, cudaGraphGetEdges(g, nullptr, nullptr, nullptr, &count));
    ASK(cudaGraphAddDependencies(g, &b, &a, nullptr, 1));
    ASK(cudaGraphInstantiate(&x, g, 0));
    ASK(cudaGraphAddChildGraphNode(&node, copy, nullptr, 0, g));
    ASK(cudaGraphRemoveDependencies(g, &b, &a, nullptr, 1));
    ASK(cudaGraphGetNodes(g, list, nullptr));
    ASK(cudaGraphGetNodes(nullptr, list, &(count = 4)));
    GET(count, cudaGraphGetNodes(g, list, &(count = 2)));
    GET(count, cudaGraphGetNodes(g, nullptr, &(count = 1)));
    GET(count, cudaGraphGetRootNodes(g, list, &(count = 0)));
    GET(count, cudaGraphGetRootNodes(g, list, &(count = 4)));
    GET(count, cudaGraphGetEdges(g, list, list2, nullptr, &(count = 0)));
    GET(count, cudaGraphGetEdges(g, list, list2, nullptr, &(count = 1)));
    ASK(cudaGraphGetEdges(g, nullptr, list2, nullptr, &(count = 1)));
    ASK(cudaGraphGetEdges(g, list, list2, nullptr, nullptr));
    GET(count, cudaGraphNodeGetDependencies(b, list, nullptr, &(count = 0)));
    GET(count, cudaGraphNodeGetDependencies(a, list, nullptr, &(count = 4)));
    GET(count, cudaGraphNodeGetDependentNodes(a, list, nullptr, &(count = 0)));
    ASK(cudaGraphNodeGetDependentNodes(a, list, nullptr, nullptr));
    ASK(cudaGraphNodeGetDependencies(nullptr, list, nullptr, &(count = 4)));
    ASK(cudaGraphNodeGetType(nullptr, &type));
    ASK(cudaGraphNodeGetType(a, nullptr));
    ASK(cudaGraphDestroyNode(nullptr));
    ASK(cudaGraphAddChildGraphNode(&node, g, nullptr, 0, nullptr));
    ASK(cudaGraphAddChildGraphNode(&node, g, nullptr, 0, empty));
    ASK(cudaGraphAddEventRecordNode(&node, g, nullptr, 0, nullptr));
    ASK(cudaGraphAddEventWaitNode(&node, g, nullptr, 0, nullptr));
    ASK(cudaGraphDebugDotPrint(g, nullptr, 0));
    ASK(cudaGraphDebugDotPrint(nullptr, "/dev/null", 0));
    ASK(cudaGraphDebugDotPrint(g, "/dev/null/graph.dot", 0));
    ASK(cudaGraphInstantiate(nullptr, g, 0));
    ASK(cudaGraphInstantiate(&x, nullptr, 0));
    for (int flags : {1, 2, 8, 16})
        ASK_AS(text("instantiate with %d", flags), cudaGraphInstantiateWithFlags(&x, g, flags));
    ASK(cudaGraphLaunch(ready, 0));
    ASK(cudaGraphLaunch(nullptr, s));
    ASK(cudaGraphUpload(nullptr, s));
    ASK(cudaGraphUpload(ready, 0));
    ASK(cudaGraphExecDestroy(nullptr));
}

#define KERNEL(...)                                                                                \
    ASK_AS("a kernel node with " #__VA_ARGS__, [] {                                                \
        cudaKernelNodeParams k = {(void *)idle, 1, 1};                                             \
        __VA_ARGS__;                                                                               \
        return cudaGraphAddKernelNode(&node, g, nullptr, 0, &k);                                   \
    }())

static cudaError_t fill(cudaMemsetParams parameters) {
    return cudaGraphAddMemsetNode(&node, g, nullptr, 0, &parameters);
}

static cudaError_t line(void *to, const void *from, size_t bytes, int kind) {
    return cudaGraphAddMemcpyNode1D(&node, g, nullptr, 0, to, from, bytes, (cudaMemcpyKind)kind);
}

static void nodes() {
    cudaKernelNodeParams kernel = {(void *)idle, 1, 1}, got;
    cudaHostNodeParams call = {nothing}, no_call = {};
    cudaMemsetParams set = {device, 64, 0, 4, 4, 2};
    cudaMemcpy3DParms box = {nullptr,   {}, {pinned, 64, 64, 8}, nullptr, {}, {device, 64, 64, 8},
                             {8, 1, 1}, Up},
                      no_box = box;
    no_box.extent.height = 0;
    cudaGraphCreate(&g, 0);
    ASK(cudaGraphAddKernelNode(&node, g, nullptr, 0, nullptr));
    KERNEL(k.func = nullptr);
    KERNEL(k.func = (void *)nothing);
    KERNEL(k.func = (void *)put);
    KERNEL(k.gridDim = 0);
    KERNEL(k.blockDim = 2000);
    KERNEL(k.sharedMemBytes = 60000);
    ASK(cudaGraphAddMemcpyNode(&node, g, nullptr, 0, nullptr));
    ASK(cudaGraphAddMemcpyNode(&node, g, nullptr, 0, &no_box));
    ASK(line(nullptr, pinned, 4, Up));
    ASK(line(device, pinned, 4, 7));
    ASK(line(device, pinned, 4, Down));
    ASK(line(device, host, 4, Up));
    ASK(line(host, device, 4, Up));
    ASK(line(host, host + 8, 4, 0));
    ASK(line(device + 4095, pinned, 4, Up));
    ASK(cudaGraphAddMemsetNode(&node, g, nullptr, 0, nullptr));
    ASK(fill({nullptr, 0, 0, 1, 4, 1}));
    ASK(fill({host, 0, 0, 1, 4, 1}));
    ASK(fill({pinned, 0, 0, 1, 4, 1}));
    ASK(fill({device, 0, 0, 3, 4, 1}));
    ASK(fill({device, 0, 0, 8, 4, 1}));
    ASK(fill({device, 3, 0, 4, 4, 1}));
    ASK(fill({device, 8, 0, 4, 4, 2}));
    ASK(fill({device + 1, 0, 0, 2, 4, 1}));
    ASK(fill({device, 0, 0, 4, 1025, 1}));
    ASK(cudaGraphAddHostNode(&node, g, nullptr, 0, nullptr));
    ASK(cudaGraphAddHostNode(&node, g, nullptr, 0, &no_call));

    cudaGraphNode_t kinds[6];
    const char *names[] = {"kernel", "copy", "fill", "host", "empty", "null"};
    cudaGraphCreate(&g, 0);
    cudaGraphAddKernelNode(&kinds[0], g, nullptr, 0, &kernel);
    cudaGraphAddMemcpyNode(&kinds[1], g, nullptr, 0, &box);
    cudaGraphAddMemsetNode(&kinds[2], g, nullptr, 0, &set);
    cudaGraphAddHostNode(&kinds[3], g, nullptr, 0, &call);
    cudaGraphAddEmptyNode(&kinds[4], g, nullptr, 0);
    kinds[5] = nullptr;
    cudaGraphInstantiate(&x, g, 0);
#define OF_EACH(...)                                                                               \
    for (int i = 0; i < 6 && (node = kinds[i], true); i++)                                         \
    ASK_AS(text("%s node: %s", names[i], #__VA_ARGS__), __VA_ARGS__)
    OF_EACH(cudaGraphKernelNodeGetParams(node, &got));
    OF_EACH(cudaGraphKernelNodeSetParams(node, &kernel));
    OF_EACH(cudaGraphMemcpyNodeSetParams1D(node, device, pinned, 8, Up));
    OF_EACH(cudaGraphMemsetNodeSetParams(node, &set));
    OF_EACH(cudaGraphHostNodeSetParams(node, &call));
    OF_EACH(cudaGraphExecKernelNodeSetParams(x, node, &kernel));
    OF_EACH(cudaGraphExecMemcpyNodeSetParams(x, node, &box));
    OF_EACH(cudaGraphExecMemsetNodeSetParams(x, node, &set));
    OF_EACH(cudaGraphExecHostNodeSetParams(x, node, &call));
    OF_EACH(cudaGraphNodeSetEnabled(x, node, 2));
    ASK(cudaGraphKernelNodeGetParams(kinds[0], nullptr));
    ASK(cudaGraphKernelNodeSetParams(kinds[0], nullptr));
    ASK(cudaGraphExecKernelNodeSetParams(ready, kinds[0], &kernel));
    ASK(cudaGraphExecKernelNodeSetParams(nullptr, kinds[0], &kernel));
    ASK(cudaGraphNodeSetEnabled(ready, kinds[0], 0));
    ASK(cudaGraphMemcpyNodeSetParams1D(kinds[1], pinned, device, 8, Down));
    ASK(cudaGraphMemcpyNodeSetParams1D(kinds[1], pinned, device, 0, Down));
    ASK(cudaGraphExecMemcpyNodeSetParams1D(x, kinds[1], device, host, 8, Up));
    ASK(cudaGraphExecMemcpyNodeSetParams1D(x, kinds[1], device, pinned, 8, Any));
    ASK((box.extent.height = 2, cudaGraphExecMemcpyNodeSetParams(x, kinds[1], &box)));
    ASK((set.value = 3, set.dst = device + 256,
         cudaGraphExecMemsetNodeSetParams(x, kinds[2], &set)));
    ASK((set.width = 5, cudaGraphExecMemsetNodeSetParams(x, kinds[2], &set)));
    ASK((set.width = 4, set.pitch = 128, cudaGraphExecMemsetNodeSetParams(x, kinds[2], &set)));
    ASK((set.pitch = 64, set.elementSize = 2, cudaGraphExecMemsetNodeSetParams(x, kinds[2], &set)));
    ASK((set.elementSize = 4, set.height = 1, cudaGraphExecMemsetNodeSetParams(x, kinds[2], &set)));
}

template <class Issue> cudaGraph_t capture(Issue issue) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(s, Global);
    issue();
    cudaStreamEndCapture(s, &graph);
    return graph;
}

static cudaError_t update(cudaGraph_t before, cudaGraph_t after) {
    cudaGraphExecUpdateResultInfo info = {};
    cudaGraphInstantiate(&x, before, 0);
    cudaError_t status = cudaGraphExecUpdate(x, after, &info);
    return note(", result %d, nodes %d %d", info.result, !!info.errorNode, !!info.errorFromNode),
           status;
}

static cudaGraph_t pair(int edge) {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    for (int i = 0; i < 3; i++)
        cudaGraphAddEmptyNode(&list[i], graph, &list[edge > 0 ? edge - 1 : 0], i == 2 && edge);
    return graph;
}

#define OF(...) capture([] { __VA_ARGS__; })
#define IDLE idle<<<1, 1, 0, s>>>()
#define COPY(to, from) OF(cudaMemcpyAsync(to, from, 4, Any, s))
#define ROWS(to, pitch, width, rows)                                                               \
    OF(cudaMemcpy2DAsync(to, pitch, pinned, 64, width, rows, Up, s))
#define FILL(to, pitch, width, rows) OF(cudaMemset2DAsync(to, pitch, 0, width, rows, s))

static void updates() {
    cudaGraphExecUpdateResultInfo info;
    ASK(cudaGraphExecUpdate(nullptr, empty, &info));
    ASK(cudaGraphExecUpdate(ready, nullptr, &info));
    ASK(cudaGraphExecUpdate(ready, empty, nullptr));
    ASK(update(empty, empty));
    ASK(update(empty, OF(IDLE)));
    ASK(update(OF(IDLE; IDLE), OF(IDLE)));
    ASK(update(OF(IDLE), OF(put<<<2, 1, 0, s>>>((int *)device, 1))));
    ASK(update(OF(IDLE), OF(cudaLaunchCooperativeKernel(idle, 1, 1, nullptr, 0, s))));
    ASK(update(OF(IDLE), COPY(device, pinned)));
    ASK(update(pair(0), pair(1)));
    ASK(update(pair(1), pair(0)));
    ASK(update(pair(1), pair(2)));
    ASK(update(OF(IDLE; cudaMemsetAsync(device, 0, 4, s)),
               OF(cudaMemsetAsync(device, 0, 4, s); IDLE)));
    ASK(update(pair(1), OF(IDLE; IDLE; IDLE)));
    ASK(update(COPY(device, pinned), COPY(device + 8, pinned + 8)));
    ASK(update(COPY(device, pinned), COPY(device, host)));
    ASK(update(COPY(device, host), COPY(device, host + 8)));
    ASK(update(COPY(device, device + 8), COPY(pinned, device)));
    ASK(update(ROWS(device, 64, 4, 2), ROWS(device, 64, 4, 2)));
    ASK(update(ROWS(device, 64, 4, 2), ROWS(device + 8, 64, 4, 2)));
    ASK(update(ROWS(device, 64, 4, 2), ROWS(device, 128, 4, 2)));
    ASK(update(ROWS(device, 64, 4, 2), ROWS(device, 64, 8, 2)));
    ASK(update(ROWS(device, 64, 4, 1), ROWS(device, 128, 8, 1)));
    ASK(update(ROWS(device, 64, 4, 1), ROWS(device, 64, 4, 2)));
    ASK(update(FILL(device, 64, 4, 2), FILL(device + 64, 64, 4, 2)));
    ASK(update(FILL(device, 64, 4, 2), FILL(device, 128, 4, 2)));
    ASK(update(FILL(device, 64, 4, 2), FILL(device, 64, 8, 2)));
    ASK(update(FILL(device, 64, 4, 1), FILL(device, 64, 4, 2)));
    ASK(update(FILL(device, 64, 4, 1), FILL(pinned, 64, 4, 1)));
}

// Gives what the call returns, how the capture ends, and how many nodes it has.
template <class Call> int during(cudaStreamCaptureMode mode, Call call) {
    cudaGraph_t graph = nullptr;
    cudaStreamCreate(&s);
    cudaStreamBeginCapture(s, mode);
    IDLE;
    int status = call(), end = cudaStreamEndCapture(s, &graph);
    count = 0;
    if (graph)
        cudaGraphGetNodes(graph, nullptr, &count);
    note(", then %d with %zu", end, count);
    cudaStreamDestroy(s);
    return status;
}

#define DURING(...)                                                                                \
    ASK_AS("global: " #__VA_ARGS__, during(Global, [&] { return __VA_ARGS__; }));                  \
    ASK_AS("relaxed: " #__VA_ARGS__,                                                               \
           during(cudaStreamCaptureModeRelaxed, [&] { return __VA_ARGS__; }))

template <class Call> int elsewhere(Call call) {
    int status;
    std::thread([&] { status = call(); }).join();
    return status;
}

static cudaError_t spoil() {
    return cudaStreamQuery(s);
}

static cudaError_t fork_to(cudaStream_t stream) {
    return cudaEventRecord(e, s), cudaStreamWaitEvent(stream, e);
}

static cudaError_t status_of(cudaStream_t stream) {
    cudaError_t status = cudaStreamGetCaptureInfo(stream, &(state = cudaStreamCaptureStatusNone));
    return note(", state %d", state), status;
}

static void captures() {
    cudaStreamCaptureMode mode = (cudaStreamCaptureMode)3;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {device, format, 64};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture = 0;
    cudaArray_t array = nullptr;
    cudaStream_t made;
    cudaEvent_t event;
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
    cudaFuncAttributes attributes;
    cudaGraphExecUpdateResultInfo info;
    cudaStreamAttrValue value = {};
    unsigned long long id;
    unsigned flags;
    float time;
    int n;
    void *spare[4];
    cudaMallocAsync(&spare[0], 64, other);
    cudaMallocHost(&spare[1], 64);
    cudaDeviceGetDefaultMemPool(&pool, 0);
    ASK(cudaStreamBeginCapture(0, Global));
    ASK(cudaStreamBeginCapture(s, mode));
    ASK(cudaStreamEndCapture(s, &g));
    ASK(cudaStreamEndCapture(0, &g));
    ASK((cudaStreamBeginCapture(s, Global), cudaStreamEndCapture(s, nullptr)));
    ASK(status_of(s));
    cudaStreamEndCapture(s, &g);
    cudaGetLastError();
    ASK((cudaStreamBeginCapture(cudaStreamPerThread, Global),
         cudaStreamEndCapture(cudaStreamPerThread, &g)));
    ASK(cudaStreamIsCapturing(s, nullptr));
    ASK(cudaStreamGetCaptureInfo(s, nullptr));
    ASK(cudaThreadExchangeStreamCaptureMode(&mode));
    cudaThreadExchangeStreamCaptureMode(&(mode = Global));
    cudaEventRecord(done, other);

    DURING(cudaStreamBeginCapture(s, Global));
    DURING(cudaDeviceSynchronize());
    DURING(cudaStreamSynchronize(s));
    DURING(cudaStreamSynchronize(other));
    DURING(cudaStreamSynchronize(0));
    DURING(cudaStreamQuery(other));
    DURING(cudaStreamQuery(0));
    DURING(cudaEventQuery(done));
    DURING(cudaEventSynchronize(done));
    DURING((cudaEventRecord(e, s), cudaEventQuery(e)));
    DURING((cudaEventRecord(e, s), cudaEventElapsedTime(&time, e, e)));
    DURING(cudaEventRecord(e, 0));
    DURING(cudaStreamWaitEvent(s, done));
    DURING(cudaStreamWaitEvent(s, done, cudaEventWaitExternal));
    DURING(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal));
    DURING((cudaEventCreate(&event), cudaStreamWaitEvent(s, event)));
    DURING(cudaStreamWaitEvent(0, done));
    DURING(fork_to(0));
    DURING(fork_to(other));
    DURING((fork_to(other), idle<<<1, 1, 0, other>>>(), status_of(other)));
    DURING((fork_to(other), cudaStreamEndCapture(other, &g)));
    DURING((fork_to(other), cudaStreamBeginCapture(other, Global)));
    DURING((cudaEventRecord(e, s), cudaStreamWaitEvent(other, e, cudaEventWaitExternal)));
    DURING(cudaStreamWaitEvent(s, e));
    ASK(cudaStreamWaitEvent(other, e));
    ASK(cudaEventQuery(e));
    ASK(cudaEventSynchronize(e));
    ASK(cudaEventElapsedTime(&time, e, e));
    DURING(cudaMalloc(&p, 64));
    DURING(cudaMalloc(&p, 0));
    DURING(cudaMallocPitch(&p, &count, 64, 2));
    DURING(cudaMallocHost(&p, 64));
    DURING(cudaFree(host));
    DURING(cudaFreeHost(nullptr));
    DURING(cudaFreeHost(spare[1]));
    DURING(cudaFreeAsync(spare[0], other));
    DURING(cudaFreeAsync(nullptr, s));
    DURING(cudaMallocAsync(&p, 64, 0));
    cudaHostRegister(host + 4096, 4096, 0);
    DURING(cudaHostUnregister(host + 4096));
    DURING(cudaMallocArray(&array, &format, 8, 8));
    DURING(cudaFreeArray(array));
    DURING(cudaFreeArray(nullptr));
    DURING(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    DURING(cudaDestroyTextureObject(texture));
    DURING(cudaMemPoolTrimTo(pool, 0));
    DURING(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &id));
    DURING(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &(id = 0)));
    DURING(cudaMemPoolCreate(&pool, &properties));
    DURING(cudaMemPoolDestroy(pool));
    DURING(cudaMemGetInfo(&count, &count));
    DURING(cudaMemcpy(device, pinned, 4, Up));
    DURING(cudaMemcpy(device, pinned, 0, Up));
    DURING(cudaMemcpy(host, host + 8, 4, cudaMemcpyHostToHost));
    DURING(cudaMemset(device, 0, 4));
    DURING(cudaMemcpyToSymbol(variable, host, 4));
    DURING(cudaMemcpyToSymbolAsync(variable, host, 4, 0, Up, s));
    DURING(cudaMemcpyAsync(host, device, 4, Down, s));
    DURING(cudaMemcpyAsync(host, device, 4, Down, other));
    DURING(cudaMemcpyAsync(host, host + 8, 4, cudaMemcpyHostToHost, s));
    DURING(cudaMemcpyAsync(device, pinned, 0, Up, s));
    DURING(cudaMemcpyAsync(device, pinned, 9999, Up, s));
    DURING(cudaMemcpyAsync(device, pinned, 4, (cudaMemcpyKind)7, s));
    DURING(cudaMemcpy2DAsync(device, 4, pinned, 8, 8, 2, Up, s));
    DURING(cudaMemcpyPeerAsync(device, 0, device + 8, 0, 4, s));
    DURING(cudaMemsetAsync(device, 0, 0, s));
    DURING(cudaLaunchKernel(idle, 1, 1, nullptr, 0, 0));
    DURING(cudaLaunchKernel(idle, 0, 1, nullptr, 0, 0));
    DURING(cudaLaunchKernel(idle, 0, 1, nullptr, 0, s));
    DURING(cudaLaunchKernel(idle, 0, 1, nullptr, 0, other));
    DURING(cudaLaunchKernel(idle, 1, 1, nullptr, 0, blocking));
    DURING(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr, 0, s));
    DURING(cudaLaunchHostFunc(s, nothing, nullptr));
    DURING(cudaLaunchHostFunc(s, nullptr, nullptr));
    DURING(cudaGraphLaunch(ready, s));
    DURING(cudaGraphLaunch(ready, other));
    DURING(cudaGraphUpload(ready, other));
    DURING(cudaGraphExecUpdate(ready, empty, &info));
    cudaGraphInstantiate(&x, empty, 0);
    ASK(during(Global, [] { return cudaGraphExecDestroy(x); }));
    DURING((cudaStreamCreate(&made), cudaStreamDestroy(made)));
    DURING((cudaEventCreate(&event), cudaEventRecord(event, s), cudaEventDestroy(event)));
    DURING(cudaStreamGetFlags(s, &flags));
    DURING(cudaStreamGetPriority(s, &n));
    DURING(cudaStreamGetId(s, &id));
    DURING(cudaStreamGetDevice(s, &n));
    DURING(cudaStreamGetFlags(0, &flags));
    DURING(cudaStreamGetAttribute(s, cudaStreamAttributePriority, &value));
    DURING(cudaStreamSetAttribute(s, cudaStreamAttributePriority, &value));
    DURING(cudaDeviceGetLimit(&count, cudaLimitStackSize));
    DURING(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
    DURING(cudaCtxResetPersistingL2Cache());
    DURING(cudaSetDevice(0));
    DURING(cudaFuncGetAttributes(&attributes, put));
    DURING(cudaFuncSetAttribute(put, cudaFuncAttributeMaxDynamicSharedMemorySize, 64));
    DURING(status_of(0));
    DURING((spoil(), status_of(s)));
    DURING((spoil(), status_of(0)));
    DURING((spoil(), spoil()));
    DURING((spoil(), cudaMemsetAsync(device, 0, 4, s)));
    DURING((spoil(), cudaMemset(device, 0, 4)));
    DURING((spoil(), cudaLaunchKernel(idle, 0, 1, nullptr, 0, s)));
    DURING((spoil(), cudaEventRecord(e, s)));
    DURING((spoil(), cudaMalloc(&p, 64)));
    DURING((spoil(), cudaDeviceSynchronize()));
    DURING(elsewhere([] { return cudaMalloc(&p, 64); }));
    DURING(elsewhere([] { return cudaDeviceSynchronize(); }));
    DURING(elsewhere([] { return cudaStreamEndCapture(s, &g); }));
    ASK(during(cudaStreamCaptureModeThreadLocal, [] { return cudaMalloc(&p, 64); }));
    ASK(during(cudaStreamCaptureModeThreadLocal,
               [] { return elsewhere([] { return cudaMalloc(&p, 64); }); }));
    DURING((cudaStreamGetCaptureInfo(s, &state, &id, &g), cudaGraphClone(&copy, g)));
    DURING((cudaStreamGetCaptureInfo(s, &state, &id, &g), cudaGraphInstantiate(&x, g, 0)));
    DURING((cudaStreamGetCaptureInfo(s, &state, &id, &g),
            cudaGraphAddEmptyNode(&node, g, nullptr, 0)));
}

static void questions() {
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaStreamCreate(&s);
    cudaStreamCreate(&blocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    cudaEventCreate(&e);
    cudaEventCreate(&done);
    cudaGraphCreate(&empty, 0);
    cudaGraphInstantiate(&ready, empty, 0);
    idle<<<1, 1>>>();
    put<<<1, 1>>>((int *)device, 0);
    cudaMemcpyToSymbol(variable, host, 4);
    shapes();
    nodes();
    updates();
    captures();
}
