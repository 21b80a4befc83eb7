// Errors, devices, limits and reset, with arguments at the edges.
#include "probe.h"
#include <algorithm>
#include <cassert>
#include <cuda_profiler_api.h>
#include <iterator>

__global__ void idle() {}

__global__ void borrow(void **place) {
    *place = malloc(16);
}

__global__ void speak(int does) {
    if (does)
        printf("?");
}

__global__ void check(int holds) {
    assert(holds);
}

__device__ int variable = 5;

// Attributes that tell one card from another, and those of features that cusim lacks.
static const int unlike[] = {33,  34,  44,  50,  96,  102, 103, 107, 110, 112, 114,
                             116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126,
                             127, 128, 129, 134, 139, 140, 141, 142, 144, 145};

static int n;
static unsigned flags;
static size_t size;

static void devices() {
    cudaDeviceProp properties = {};
    char name[32];
    int list[] = {0, 0, 7};
    ASK(cudaDriverGetVersion(nullptr));
    ASK(cudaRuntimeGetVersion(nullptr));
    ASK(cudaGetDeviceCount(nullptr));
    ASK(cudaGetDevice(nullptr));
    ASK(cudaSetDevice(-1));
    ASK(cudaSetDevice(1));
    ASK(cudaInitDevice(1, 0, 0));
    ASK(cudaInitDevice(0, 0, 2));
    ASK(cudaInitDevice(0, 3, 0));
    ASK(cudaInitDevice(0, 3, 1));
    ASK(cudaSetValidDevices(nullptr, 0));
    ASK(cudaSetValidDevices(nullptr, 1));
    ASK(cudaSetValidDevices(list, -1));
    ASK(cudaSetValidDevices(list, 1));
    ASK(cudaSetValidDevices(list, 2));
    ASK(cudaSetValidDevices(list + 2, 1));
    ASK(cudaChooseDevice(nullptr, &properties));
    ASK(cudaChooseDevice(&n, nullptr));
    ASK(cudaGetDeviceProperties(nullptr, 0));
    ASK(cudaGetDeviceProperties(nullptr, 1));
    ASK(cudaGetDeviceProperties(&properties, -1));
    ASK(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    ASK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 1));
    ASK(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)0, 1));
    for (int attribute = 0; attribute < 150; attribute++) {
        if (std::count(std::begin(unlike), std::end(unlike), attribute))
            continue;
        n = -9;
        ASK_AS(text("attribute %d", attribute), [&] {
            cudaError_t status = cudaDeviceGetAttribute(&n, (cudaDeviceAttr)attribute, 0);
            return note(", %d", n), status;
        }());
    }
    ASK(cudaDeviceGetPCIBusId(nullptr, 32, 0));
    ASK(cudaDeviceGetPCIBusId(name, 0, 0));
    ASK(cudaDeviceGetPCIBusId(name, -1, 0));
    GET(strlen(name), cudaDeviceGetPCIBusId(name, 12, 0));
    GET(strlen(name), cudaDeviceGetPCIBusId(name, 13, 0));
    ASK(cudaDeviceGetPCIBusId(name, 32, 1));
    ASK(cudaDeviceGetByPCIBusId(nullptr, name));
    ASK(cudaDeviceGetByPCIBusId(&n, nullptr));
    ASK(cudaDeviceGetByPCIBusId(&n, ""));
    ASK(cudaDeviceGetByPCIBusId(&n, "7777:77:07.0"));
    ASK((name[10] = 0, cudaDeviceGetByPCIBusId(&n, name)));
    ASK(cudaDeviceGetByPCIBusId(&n, name + 5));
    ASK(cudaGetDeviceFlags(nullptr));
    for (unsigned wanted : {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128, 256, 0})
        ASK_AS(text("device flags %u", wanted), [&] {
            cudaError_t status = cudaSetDeviceFlags(wanted);
            cudaGetDeviceFlags(&flags);
            return note(", now %u", flags), status;
        }());
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    ASK(cudaDeviceGetCacheConfig(nullptr));
    ASK(cudaDeviceSetCacheConfig((cudaFuncCache)4));
    ASK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    GET(cache, cudaDeviceGetCacheConfig(&cache));
    ASK(cudaDeviceGetSharedMemConfig(nullptr));
    ASK(cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)3));
    ASK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    GET(banks, cudaDeviceGetSharedMemConfig(&banks));
    ASK(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    ASK(cudaDeviceCanAccessPeer(nullptr, 0, 0));
    GET(n, cudaDeviceCanAccessPeer(&n, 0, 0));
    ASK(cudaDeviceCanAccessPeer(&n, 0, 1));
    ASK(cudaDeviceEnablePeerAccess(0, 0));
    ASK(cudaDeviceEnablePeerAccess(0, 1));
    ASK(cudaDeviceEnablePeerAccess(1, 0));
    ASK(cudaDeviceEnablePeerAccess(1, 1));
    ASK(cudaDeviceDisablePeerAccess(0));
    ASK(cudaDeviceDisablePeerAccess(1));
    ASK(cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, 0));
    ASK(cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, 1));
    ASK(cudaDeviceGetP2PAttribute(nullptr, cudaDevP2PAttrAccessSupported, 0, 0));
    ASK(cudaCtxResetPersistingL2Cache());
    ASK(cudaProfilerStop());
    ASK(cudaProfilerStart());
}

static void limit(int which, std::initializer_list<size_t> values) {
    for (size_t wanted : values)
        ASK_AS(text("limit %d to %zu", which, wanted), [&] {
            cudaError_t status = cudaDeviceSetLimit((cudaLimit)which, wanted);
            return note(", now %zu", cudaDeviceGetLimit(&size, (cudaLimit)which) ? 0 : size),
                   status;
        }());
}

static void show_limits() {
    for (int which = 0; which < 7; which++)
        ASK_AS(text("limit %d", which), [&] {
            cudaError_t status = cudaDeviceGetLimit(&(size = 9), (cudaLimit)which);
            return note(", %zu", size), status;
        }());
}

static void limits() {
    show_limits();
    ASK(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
    limit(cudaLimitStackSize, {0, 1, 17, 1000, 4096, 524288, 1 << 20, SIZE_MAX, 1024});
    limit(cudaLimitPrintfFifoSize, {1, 524289, 1 << 20, 100 << 20, 1 << 20});
    limit(cudaLimitMallocHeapSize, {1, 4194305, 1 << 30, 8 << 20});
    limit(cudaLimitDevRuntimeSyncDepth, {0, 4});
    limit(cudaLimitDevRuntimePendingLaunchCount, {0, 1, 33, 4096, 2048});
    limit(cudaLimitMaxL2FetchGranularity, {0, 1, 31, 33, 63, 65, 100, 64});
    limit(cudaLimitPersistingL2CacheSize, {0, 3276800, 3276801, 32768001, 0});

    void **place;
    cudaMalloc(&place, sizeof *place);
    ASK((idle<<<1, 1>>>(), cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20)));
    ASK((check<<<1, 1>>>(1), cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20)));
    ASK((speak<<<1, 1>>>(0), cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20)));
    ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    ASK((borrow<<<1, 1>>>(place), cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20)));
    ASK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    void *borrowed = nullptr;
    cudaPointerAttributes attributes;
    cudaMemcpy(&borrowed, place, sizeof borrowed, cudaMemcpyDeviceToHost);
    ASK(cudaMemcpy(&n, borrowed, sizeof n, cudaMemcpyDeviceToHost));
    ASK(cudaMemset(borrowed, 0, 4));
    GET(attributes.type, cudaPointerGetAttributes(&attributes, borrowed));
    ASK(cudaFree(borrowed));
}

static void reset() {
    static char registered[8192];
    char *device, *pinned;
    cudaFuncCache cache;
    cudaFuncAttributes attributes;
    cudaMemPool_t pool, own, current;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
    cudaGraph_t graph;
    uint64_t amount = 12345;
    cudaMalloc(&device, 64);
    cudaMallocHost(&pinned, 64);
    cudaHostRegister(registered, sizeof registered, 0);
    cudaMemcpyToSymbol(variable, &(n = 9), sizeof n);
    cudaSetDeviceFlags(cudaDeviceScheduleYield);
    cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
    cudaDeviceGetDefaultMemPool(&pool, 0);
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &amount);
    cudaMemPoolCreate(&own, &properties);
    cudaDeviceSetMemPool(0, own);
    cudaGraphCreate(&graph, 0);
    ASK((cudaSetDevice(9), cudaDeviceReset()));
    ASK(cudaDeviceReset());
    ASK(cudaFree(device));
    ASK(cudaFreeHost(pinned));
    ASK(cudaHostUnregister(registered));
    GET(n, cudaMemcpyFromSymbol(&n, variable, sizeof n));
    GET(flags, cudaGetDeviceFlags(&flags));
    GET(cache, cudaDeviceGetCacheConfig(&cache));
    GET(attributes.preferredShmemCarveout, cudaFuncGetAttributes(&attributes, idle));
    GET(current == own, cudaDeviceGetMemPool(&current, 0));
    GET(amount, cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &amount));
    show_limits();
    limit(cudaLimitMallocHeapSize, {16 << 20});
    limit(cudaLimitPrintfFifoSize, {16 << 20});
}

static void errors() {
    for (int code = -1; code < 1002; code++)
        if (strncmp(cudaGetErrorName((cudaError_t)code), "cuda", 4) == 0 || code < 0)
            ASK_AS(text("%s: %s", cudaGetErrorName((cudaError_t)code),
                        cudaGetErrorString((cudaError_t)code)),
                   code);
}

static void questions() {
    devices();
    limits();
    reset();
    errors();
}
