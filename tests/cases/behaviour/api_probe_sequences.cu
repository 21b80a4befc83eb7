// What calls leave behind for later ones: updated graphs, captured libraries, and a failed kernel.
// flags: -lcublas -lcurand
// needs: cublas
#include "probe.h"
#include <cublas_v2.h>
#include <curand.h>

__global__ void append(int *number, int digit) {
    *number = *number * 10 + digit;
}

__global__ void negate(int *number, int) {
    *number = -*number;
}

__device__ __noinline__ int take(int *counter) {
    return atomicAdd(counter, 1);
}

__global__ void fail(int *number, int which) {
    int counters[4] = {};
    *number = take(counters + which);
}

__device__ int variable;

constexpr cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind Across = cudaMemcpyDeviceToDevice;
constexpr cudaStreamCaptureMode Global = cudaStreamCaptureModeGlobal;

static int *number, host[64], n;
static float *values, result;
static void *p;
static size_t count;
static cudaStream_t s;
static cudaEvent_t e, other_event;
static cudaGraph_t g;
static cudaGraphExec_t x;
static cudaGraphNode_t node, nodes[4];
static cudaGraphExecUpdateResultInfo info;
static cublasHandle_t blas;
static curandGenerator_t generator;

template <class Issue> cudaGraph_t capture(Issue issue) {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(s, Global);
    issue();
    cudaStreamEndCapture(s, &graph);
    return graph;
}

#define OF(...) capture([] { __VA_ARGS__; })
#define DIGIT(digit) append<<<1, 1, 0, s>>>(number, digit)

static int outcome() {
    cudaMemsetAsync(number, 0, sizeof n, s);
    cudaGraphLaunch(x, s);
    cudaMemcpy(&n, number, sizeof n, Down);
    return n;
}

static cudaGraph_t around(cudaGraph_t child) {
    cudaGraph_t parent;
    cudaGraphCreate(&parent, 0);
    cudaGraphAddChildGraphNode(&node, parent, nullptr, 0, child);
    return parent;
}

static cudaGraph_t filling(unsigned element, unsigned value) {
    cudaGraph_t graph;
    cudaMemsetParams fill = {number, 0, value, element, 4 / element, 1};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill);
    return graph;
}

static cudaGraph_t recording(cudaEvent_t event) {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddEventRecordNode(&node, graph, nullptr, 0, event);
    return graph;
}

static cudaError_t update(cudaGraph_t graph) {
    cudaError_t status = cudaGraphExecUpdate(x, graph, &(info = {}));
    return note(", result %d", info.result), status;
}

static void graphs() {
    GET(outcome(), cudaGraphInstantiate(&x, g = OF(DIGIT(1); DIGIT(2); DIGIT(3)), 0));
    cudaGraphGetNodes(g, nodes, &(count = 4));
    GET(outcome(), cudaGraphNodeSetEnabled(x, nodes[1], 0));
    GET(outcome(), update(OF(DIGIT(4); DIGIT(5); DIGIT(6))));
    GET(outcome(), cudaGraphNodeSetEnabled(x, nodes[1], 1));
    GET(outcome(), update(OF(DIGIT(7); DIGIT(8); cudaMemsetAsync(number, 0, 4, s))));
    GET(outcome(), update(OF(DIGIT(7); DIGIT(8); negate<<<1, 1, 0, s>>>(number, 0))));
    GET(outcome(), cudaGraphDestroyNode(nodes[1]));
    GET(count, cudaGraphGetEdges(g, nullptr, nullptr, nullptr, &count));
    GET(outcome(), update(g));
    GET(outcome(), cudaGraphDestroy(g));
    GET(outcome(), cudaGraphInstantiate(&x, around(OF(DIGIT(1); DIGIT(2))), 0));
    GET(outcome(), update(around(OF(DIGIT(3); DIGIT(4)))));
    GET(outcome(), update(around(OF(DIGIT(5)))));
    GET(outcome(), update(around(OF(DIGIT(5); cudaMemsetAsync(number, 0, 4, s)))));
    GET(outcome(), cudaGraphInstantiate(&x, filling(1, 0x34), 0));
    GET(outcome(), update(filling(2, 0x12345)));
    GET(outcome(), update(filling(4, 0x12345)));
    ASK(cudaGraphInstantiate(&x, recording(e), 0));
    ASK(update(recording(other_event)));
    ASK((cudaGraphLaunch(x, s), cudaEventSynchronize(other_event)));
    ASK(cudaEventElapsedTime(&result, other_event, other_event));
    ASK(cudaEventElapsedTime(&result, e, e));
    ASK((cudaMemcpy(number, host, 4, Up),
         cudaGraphInstantiate(&x, OF(cudaMemcpyAsync(number, host, 4, Up, s)), 0)));
    GET(outcome(), host[0] = 9);
}

template <class Call> int during(Call call) {
    cudaStreamBeginCapture(s, Global);
    int status = call(), end = cudaStreamEndCapture(s, &(g = nullptr));
    count = 0;
    if (g)
        cudaGraphGetNodes(g, nullptr, &count);
    return note(", then %d with %s nodes", end, count ? "some" : "no"), status;
}

#define DURING(...) ASK_AS("captured: " #__VA_ARGS__, during([] { return __VA_ARGS__; }))

static void libraries() {
    static const float two = 2;
    cublasSetStream(blas, s);
    curandSetStream(generator, s);
    ASK(curandGenerateUniform(generator, values, 64));
    ASK(cublasSscal(blas, 4, &two, values, 1));
    ASK(cublasSasum(blas, 4, values, 1, &result));
    DURING(cublasSscal(blas, 4, &two, values, 1));
    DURING(cublasSscal(blas, 0, &two, values, 1));
    DURING(cublasSasum(blas, 0, values, 1, &result));
    DURING(cublasSetVector(4, 4, host, 1, values, 1));
    DURING(cublasSetVectorAsync(4, 4, host, 1, values, 1, s));
    DURING(curandGenerateUniform(generator, values, 64));
    DURING(curandGenerateUniform(generator, values, 0));
    DURING(cublasSasum(blas, 4, values, 1, &result));
}

static void copies() {
    // A box from the middle of one volume to the middle of another, and fills that skip the pitch.
    unsigned char bytes[256];
    auto checksum = [&] {
        unsigned sum = 0;
        cudaMemcpy(bytes, values, sizeof bytes, Down);
        for (unsigned char byte : bytes)
            sum = sum * 31 + byte;
        return sum;
    };
    for (int i = 0; i < 256; i++)
        ((unsigned char *)host)[i] = i;
    cudaMemcpy3DParms c = {nullptr,   {1, 2, 1},          {host, 8, 8, 4}, nullptr,
                           {3, 1, 2}, {values, 16, 5, 3}, {5, 2, 2},       Up};
    GET(checksum(), cudaMemset(values, 0x1ff, sizeof bytes));
    GET(checksum(), cudaMemcpy3D(&c));
    GET(checksum(), (c.extent.depth = 1, c.srcPtr.ysize = 0, cudaMemcpy3D(&c)));
    GET(checksum(), (c.dstPtr.ysize = 0, cudaMemcpy3D(&c)));
    GET(checksum(), cudaMemset3D({values, 16, 5, 3}, 7, {3, 2, 4}));
    GET(checksum(), cudaMemset3D({values, 16, 5, 3}, 8, {5, 3, 2}));
    GET(checksum(), cudaMemset3D({values, 16, 16, 3}, 9, {16, 2, 2}));
    GET(checksum(), cudaMemset2D(values + 1, 7, -2, 3, 5));
    GET(checksum(), cudaMemcpy2D(values, 9, values + 32, 3, 2, 6, Across));
}

static void after_a_fault() {
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    cudaPointerAttributes where;
    cudaStreamCaptureStatus status;
    cudaMemPool_t pool;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cublasHandle_t another;
    unsigned flags;
    const float two = 2;
    settles = false;
    cudaGraphCreate(&g, 0);
    ASK((fail<<<1, 1>>>(number, 1), cudaDeviceSynchronize()));
    ASK(cudaGetLastError());
    ASK(cudaGetDevice(&n));
    ASK(cudaSetDevice(0));
    ASK(cudaGetDeviceFlags(&flags));
    ASK(cudaSetDeviceFlags(0));
    ASK(cudaGetDeviceProperties(&properties, 0));
    ASK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 0));
    ASK(cudaDeviceGetLimit(&count, cudaLimitStackSize));
    ASK(cudaDeviceGetStreamPriorityRange(&n, &n));
    ASK(cudaDeviceCanAccessPeer(&n, 0, 0));
    ASK(cudaMalloc(&p, 0));
    ASK(cudaMalloc((void **)nullptr, 4));
    ASK(cudaFree(nullptr));
    ASK(cudaFreeHost(nullptr));
    ASK(cudaMemGetInfo(&count, &count));
    ASK(cudaPointerGetAttributes(&where, number));
    ASK(cudaMemcpy(host, number, 0, Down));
    ASK(cudaMemcpy(host, host + 1, 4, cudaMemcpyHostToHost));
    ASK(cudaMemset(number, 0, 0));
    ASK(cudaGetSymbolSize(&count, variable));
    ASK(cudaMallocAsync(&p, 4, s));
    ASK(cudaDeviceGetDefaultMemPool(&pool, 0));
    ASK(cudaMallocArray(&array, &format, 4));
    ASK(cudaStreamGetFlags(s, &flags));
    ASK(cudaStreamIsCapturing(s, &status));
    ASK(cudaStreamBeginCapture(s, Global));
    ASK(cudaStreamQuery(s));
    ASK(cudaEventCreate(&other_event));
    ASK(cudaEventQuery(e));
    ASK(cudaFuncGetAttributes(&attributes, append));
    ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, append, 32, 0));
    ASK(cudaLaunchKernel(append, 0, 0, nullptr));
    ASK(cudaGraphGetNodes(g, nullptr, &count));
    ASK(cudaGraphAddEmptyNode(&node, g, nullptr, 0));
    ASK(cudaGraphLaunch(x, s));
    ASK(cudaGraphExecDestroy(x));
    ASK(cudaGraphDestroy(g));
    ASK(cudaGraphCreate(&g, 0));
    ASK(cublasSscal(blas, 4, &two, values, 1));
    ASK(cublasGetVector(4, 4, values, 1, host, 1));
    ASK(cublasCreate(&another));
    ASK(curandGenerateUniform(generator, values, 4));
    ASK(cudaEventDestroy(e));
    ASK(cudaStreamDestroy(s));
}

static void questions() {
    cudaMalloc(&number, 64);
    cudaMalloc(&values, 256);
    cudaStreamCreate(&s);
    cudaEventCreate(&e);
    cudaEventCreate(&other_event);
    cublasCreate(&blas);
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    graphs();
    copies();
    libraries();
    after_a_fault();
}
