// Streams, events, launches, kernels' attributes and occupancy, with arguments at the edges.
#include "probe.h"
#include <thread>

__global__ void idle() {}

__global__ void take(char, double, int *) {}

__global__ void __launch_bounds__(128) bounded() {}

__global__ void tiled(int *out) {
    __shared__ int tile[2500];
    tile[threadIdx.x] = *out;
    __syncthreads();
    *out = tile[threadIdx.x + 1];
}

static void nothing(void *) {}

static void callback(cudaStream_t, cudaError_t, void *) {}

static cudaStream_t s, made;
static cudaEvent_t e, unused, untimed;
static char *device;
static int n;
static unsigned flags;
static size_t size, offset;
static const void *const none = nullptr, *const plain = (const void *)nothing;

#define ATTRIBUTE(id, ...)                                                                         \
    ASK_AS("stream attribute " #id " with " #__VA_ARGS__, [] {                                     \
        cudaStreamAttrValue v = {};                                                                \
        __VA_ARGS__;                                                                               \
        return cudaStreamSetAttribute(s, (cudaStreamAttrID)id, &v);                                \
    }())

static void streams() {
    cudaStreamAttrValue value = {};
    unsigned long long id = 0, other = 0;
    ASK(cudaStreamCreate(nullptr));
    ASK(cudaStreamCreateWithFlags(&made, 2));
    ASK(cudaStreamCreateWithPriority(nullptr, 0, 0));
    GET(n, (cudaStreamCreateWithPriority(&made, 1, -99), cudaStreamGetPriority(made, &n)));
    GET(n, (cudaStreamCreateWithPriority(&made, 1, 99), cudaStreamGetPriority(made, &n)));
    ASK(cudaStreamDestroy(0));
    ASK(cudaStreamDestroy(cudaStreamLegacy));
    ASK(cudaStreamDestroy(cudaStreamPerThread));
    ASK(cudaStreamGetFlags(s, nullptr));
    GET(flags, cudaStreamGetFlags(0, &flags));
    GET(flags, cudaStreamGetFlags(cudaStreamPerThread, &flags));
    ASK(cudaStreamGetPriority(s, nullptr));
    ASK(cudaStreamGetId(s, nullptr));
    GET(id == other, (cudaStreamGetId(0, &id), cudaStreamGetId(cudaStreamLegacy, &other)));
    GET(id == other, cudaStreamGetId(cudaStreamPerThread, &id));
    std::thread([&] { cudaStreamGetId(cudaStreamPerThread, &other); }).join();
    ASK(id == other);
    for (int attribute : {0, 1, 2, 3, 4, 6, 8, 99}) {
        ASK_AS(text("get stream attribute %d", attribute),
               cudaStreamGetAttribute(s, (cudaStreamAttrID)attribute, &value));
        ASK_AS(text("set stream attribute %d", attribute),
               cudaStreamSetAttribute(s, (cudaStreamAttrID)attribute, &(value = {})));
    }
    GET(value.syncPolicy,
        cudaStreamGetAttribute(made, cudaStreamAttributeSynchronizationPolicy, &value));
    ASK(cudaStreamSetAttribute(0, cudaStreamAttributePriority, &(value = {})));
    ASK(cudaStreamSetAttribute(0, cudaStreamAttributeAccessPolicyWindow, &value));
    ATTRIBUTE(3, v.syncPolicy = cudaSyncPolicyYield);
    ATTRIBUTE(3, v.syncPolicy = (cudaSynchronizationPolicy)5);
    ATTRIBUTE(8, v.priority = -99);
    GET(n, cudaStreamGetPriority(s, &n));
    ATTRIBUTE(1, v.accessPolicyWindow = {device, 64, -0.5f});
    ATTRIBUTE(1, v.accessPolicyWindow = {device, 0, 2});
    ATTRIBUTE(1, v.accessPolicyWindow = {nullptr, 64, 1});
    ATTRIBUTE(1, v.accessPolicyWindow = {device, 134217728, 1});
    ATTRIBUTE(1, v.accessPolicyWindow = {device, 134217729, 1});
    ATTRIBUTE(1, v.accessPolicyWindow = {device, 64, 1, (cudaAccessProperty)3});
    ASK(cudaStreamAddCallback(s, nullptr, nullptr, 0));
    ASK(cudaStreamAddCallback(s, callback, nullptr, 1));
    ASK(cudaLaunchHostFunc(s, nullptr, nullptr));
    ASK(cudaStreamQuery(made));
    ASK(cudaStreamQuery(cudaStreamPerThread));
    ASK(cudaStreamSynchronize(cudaStreamLegacy));
}

static void events() {
    float time;
    ASK(cudaEventCreate(nullptr));
    for (unsigned wanted = 0; wanted < 9; wanted++)
        ASK_AS(text("event flags %u", wanted), cudaEventCreateWithFlags(&unused, wanted));
    cudaEventCreate(&unused);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    ASK(cudaEventDestroy(nullptr));
    ASK(cudaEventRecord(nullptr));
    ASK(cudaEventQuery(nullptr));
    ASK(cudaEventSynchronize(nullptr));
    ASK(cudaStreamWaitEvent(s, nullptr));
    ASK(cudaEventQuery(unused));
    ASK(cudaEventSynchronize(unused));
    ASK(cudaStreamWaitEvent(s, unused));
    ASK(cudaStreamWaitEvent(s, unused, 1));
    ASK(cudaStreamWaitEvent(s, unused, 2));
    ASK(cudaEventRecordWithFlags(e, s, 2));
    ASK((cudaEventRecord(untimed, s), cudaEventRecord(e, s), cudaEventRecord(e, 0)));
    ASK(cudaEventElapsedTime(nullptr, e, e));
    ASK(cudaEventElapsedTime(&time, nullptr, e));
    ASK(cudaEventElapsedTime(&time, e, nullptr));
    ASK(cudaEventElapsedTime(&time, e, unused));
    ASK(cudaEventElapsedTime(&time, unused, unused));
    ASK(cudaEventElapsedTime(&time, untimed, e));
    GET(time == 0, cudaEventElapsedTime(&time, e, e));
    cudaEventRecord(unused, 0);
    cudaDeviceSynchronize();
    GET(time < 0, cudaEventElapsedTime(&time, unused, e));
}

#define CONFIGURED(...)                                                                            \
    ASK_AS("a launch with " #__VA_ARGS__, [] {                                                     \
        cudaLaunchAttribute a[2] = {};                                                             \
        cudaLaunchConfig_t c = {dim3(1), dim3(1), 0, s, a, 2};                                     \
        __VA_ARGS__;                                                                               \
        return cudaLaunchKernelExC(&c, (const void *)idle, nullptr);                               \
    }())

static void launches() {
    struct Shape {
        dim3 grid, block;
        size_t shared;
    };

    const Shape shapes[] = {{0, 1},           {1, 0},
                            {{1, 1, 0}, 1},   {{1, 65536}, 1},
                            {1u << 31, 1},    {1, 1025},
                            {1, {1, 1, 65}},  {1, {32, 33}},
                            {1, 129},         {1, {64, 2, 2}},
                            {1, 1, 49152},    {1, 1, 49153},
                            {1, 1, 300000},   {1, 1, size_t(1) << 32},
                            {1, 1, SIZE_MAX}, {4225, 1}};
    for (Shape shape : shapes) {
        char size[99];
        sprintf(size, "%u,%u,%u of %u,%u,%u with %zu", shape.grid.x, shape.grid.y, shape.grid.z,
                shape.block.x, shape.block.y, shape.block.z, shape.shared);
        ASK_AS(text("launch %s", size),
               cudaLaunchKernel(bounded, shape.grid, shape.block, nullptr, shape.shared));
        ASK_AS(
            text("cooperative %s", size),
            cudaLaunchCooperativeKernel(bounded, shape.grid, shape.block, nullptr, shape.shared));
    }
    ASK(cudaLaunchKernel(none, 0, 0, nullptr, 0, 0));
    ASK(cudaLaunchKernel(plain, 1, 1, nullptr, 0, 0));
    ASK(cudaLaunchKernel(take, 1, 1, nullptr));
    ASK(cudaLaunchCooperativeKernel(none, 1, 1, nullptr, 0, 0));
    ASK(cudaLaunchCooperativeKernel(plain, 1, 1, nullptr, 0, 0));
    CONFIGURED(c.numAttrs = 0);
    CONFIGURED(c.attrs = nullptr);
    CONFIGURED(c.gridDim = 0);
    CONFIGURED(a[0].id = (cudaLaunchAttributeID)99);
    CONFIGURED(a[0].id = a[1].id = cudaLaunchAttributeCooperative);
    CONFIGURED(a[0].id = cudaLaunchAttributeCooperative, a[0].val.cooperative = 2,
               c.gridDim = 9999);
    CONFIGURED(a[0].id = cudaLaunchAttributePriority, a[0].val.priority = -99);
    CONFIGURED(a[0].id = cudaLaunchAttributeSynchronizationPolicy,
               a[0].val.syncPolicy = cudaSyncPolicySpin);
    CONFIGURED(a[0].id = cudaLaunchAttributeClusterDimension);
    CONFIGURED(a[0].id = cudaLaunchAttributeClusterDimension, a[0].val.clusterDim = {1, 1, 1});
    CONFIGURED(a[0].id = cudaLaunchAttributeClusterDimension, a[0].val.clusterDim = {1, 0, 1});
    CONFIGURED(a[0].id = cudaLaunchAttributeAccessPolicyWindow,
               a[0].val.accessPolicyWindow = {device, 64, 2});
    CONFIGURED(a[0].id = cudaLaunchAttributeProgrammaticStreamSerialization,
               a[0].val.programmaticStreamSerializationAllowed = 1);
}

static void attributes() {
    const cudaFuncAttribute dynamic = cudaFuncAttributeMaxDynamicSharedMemorySize;
    const cudaFuncAttribute carveout = cudaFuncAttributePreferredSharedMemoryCarveout;
    cudaFuncAttributes is;
    const char *name;
    for (const void *function : {none, plain}) {
        ASK(cudaFuncGetAttributes(&is, function));
        ASK(cudaFuncSetAttribute(function, dynamic, 0));
        ASK(cudaFuncSetCacheConfig(function, cudaFuncCachePreferL1));
        ASK(cudaFuncSetSharedMemConfig(function, cudaSharedMemBankSizeDefault));
        ASK(cudaFuncGetName(&name, function));
        ASK(cudaFuncGetParamInfo(function, 0, &offset, &size));
        ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, function, 32, 0));
        ASK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, function, 1, 32));
    }
    ASK(cudaFuncGetAttributes(nullptr, idle));
    GET(is.maxThreadsPerBlock, cudaFuncGetAttributes(&is, bounded));
    GET(is.maxDynamicSharedSizeBytes, cudaFuncGetAttributes(&is, tiled));
    for (int bytes : {-2, -1, 0, 222448, 222449})
        GET(is.maxDynamicSharedSizeBytes, (note(" %d", cudaFuncSetAttribute(tiled, dynamic, bytes)),
                                           cudaFuncGetAttributes(&is, tiled)));
    for (int percent : {-2, 101, 33, -1})
        GET(is.preferredShmemCarveout, (note(" %d", cudaFuncSetAttribute(tiled, carveout, percent)),
                                        cudaFuncGetAttributes(&is, tiled)));
    for (int attribute : {0, 7, 10, 11, 12, 13, 14, 15, 16, 99})
        ASK_AS(text("kernel attribute %d", attribute),
               cudaFuncSetAttribute(take, (cudaFuncAttribute)attribute, 0));
    ASK(cudaFuncSetCacheConfig(take, (cudaFuncCache)4));
    GET(is.preferredShmemCarveout,
        (cudaFuncSetCacheConfig(take, cudaFuncCachePreferEqual), cudaFuncGetAttributes(&is, take)));
    ASK(cudaFuncSetSharedMemConfig(take, (cudaSharedMemConfig)3));
    ASK(cudaFuncGetName(nullptr, take));
    GET(offset * 100 + size, cudaFuncGetParamInfo((const void *)take, 1, &offset, &size));
    ASK(cudaFuncGetParamInfo((const void *)take, 3, &offset, &size));
    ASK(cudaFuncGetParamInfo((const void *)take, 0, nullptr, &size));
    ASK(cudaFuncGetParamInfo((const void *)take, 0, &offset, nullptr));
}

static cudaError_t row(const void *kernel) {
    for (int bytes : {0, 1, 3000, 7168, 7169, 20000, 40000, 100000, 222448, 232448, 232449})
        note(" %d", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, kernel, 32, bytes) ? -1 : n);
    note(";");
    for (int blocks : {1, 2, 3, 7, 8, 9, 20, 21, 32, 33})
        note(" %ld", cudaOccupancyAvailableDynamicSMemPerBlock(&size, kernel, blocks, 32)
                         ? -1
                         : (long)size);
    return cudaGetLastError();
}

static void occupancy() {
    int grid;
    ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, idle, 32, 0));
    ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, idle, 32, 0, 2));
    for (int threads : {-1, 0, 1, 65, 128, 129, 1024, 1025}) {
        GET(n, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&(n = -9), bounded, threads, 0));
        GET(size, cudaOccupancyAvailableDynamicSMemPerBlock(&(size = 9), bounded, 2, threads));
        GET(n * 10000 + grid,
            cudaOccupancyMaxPotentialBlockSize(&(grid = 0), &(n = 0), idle, 0, threads));
    }
    ASK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 0, 32));
    ASK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 3, 1024));
    ASK(cudaOccupancyMaxPotentialBlockSize(nullptr, &n, idle));
    GET(n * 10000 + grid, cudaOccupancyMaxPotentialBlockSize(&grid, &n, idle, 60000));
    ASK(row((const void *)idle));
    for (int percent : {-1, 0, 1, 4, 8, 15, 29, 44, 58, 72, 86, 99}) {
        cudaFuncSetAttribute(tiled, cudaFuncAttributePreferredSharedMemoryCarveout, percent);
        ASK_AS(text("carve-out %d", percent), row((const void *)tiled));
    }
    cudaFuncSetCacheConfig(tiled, cudaFuncCachePreferL1);
    ASK(row((const void *)tiled));
    cudaDeviceSetCacheConfig(cudaFuncCachePreferL1);
    ASK(row((const void *)idle));
    ASK(row((const void *)take));
    GET(n, cudaLaunchCooperativeKernel(idle, 132 * 9, 32, nullptr));
}

static void questions() {
    cudaStreamCreate(&s);
    cudaEventCreate(&e);
    cudaMalloc(&device, 4096);
    streams();
    events();
    launches();
    attributes();
    occupancy();
}
