// Allocations, copies, fills, variables and pools, with arguments at the edges.
#include "probe.h"

__device__ int table[16];
__constant__ int constants[16];

constexpr cudaMemcpyKind Up = cudaMemcpyHostToDevice, Down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind Across = cudaMemcpyDeviceToDevice, Beside = cudaMemcpyHostToHost;
constexpr cudaMemcpyKind Any = cudaMemcpyDefault, Bad = (cudaMemcpyKind)7;
constexpr size_t Huge = size_t(1) << 50, Size = 1 << 16;

alignas(4096) static char host[Size], other[Size];
static char *device, *pinned;
static void *p;
static size_t size;
static unsigned flags;

static void allocations() {
    cudaPitchedPtr box;
    ASK(cudaMalloc((void **)nullptr, 0));
    GET(p != nullptr, cudaMalloc(&(p = host), 0));
    GET(p != nullptr, cudaMalloc(&(p = host), Huge));
    GET(p != nullptr, cudaMalloc(&(p = host), SIZE_MAX));
    ASK(cudaMallocPitch((void **)nullptr, &size, 4, 4));
    ASK(cudaMallocPitch(&p, nullptr, 4, 4));
    ASK(cudaMallocPitch(&p, nullptr, 0, 0));
    GET(size, cudaMallocPitch(&p, &(size = 9), 0, 4));
    GET(size, cudaMallocPitch(&p, &(size = 9), 4, 0));
    GET(size, cudaMallocPitch(&p, &(size = 9), 513, 1));
    GET(size, cudaMallocPitch(&p, &(size = 9), Huge, 1));
    GET(size, cudaMallocPitch(&p, &(size = 9), 1, Huge));
    GET(size, cudaMallocPitch(&p, &(size = 9), SIZE_MAX, 2));
    ASK(cudaMalloc3D(nullptr, {4, 4, 4}));
    GET(box.xsize * 100 + box.ysize + box.pitch * 10000, cudaMalloc3D(&(box = {}), {4, 5, 0}));
    GET(box.xsize * 100 + box.ysize + box.pitch * 10000, cudaMalloc3D(&(box = {}), {4, 0, 6}));
    GET(box.xsize * 100 + box.ysize + box.pitch * 10000, cudaMalloc3D(&(box = {}), {4, 5, 6}));
    ASK(cudaMalloc3D(&box, {4, 1 << 20, 1 << 20}));
    ASK(cudaMallocHost((void **)nullptr, 4));
    ASK(cudaMallocHost((void **)nullptr, 0));
    GET(p != nullptr, cudaMallocHost(&(p = host), 0));
    ASK(cudaHostAlloc(&p, 4, 8));
    ASK(cudaHostAlloc(&p, 0, 8));
    for (unsigned wanted = 0; wanted < 8; wanted++)
        GET(flags, (cudaHostAlloc(&p, 4, wanted), cudaHostGetFlags(&flags, p)));
    ASK(cudaFree(device + 1));
    ASK(cudaFree(host));
    ASK(cudaFree(pinned));
    ASK(cudaFreeHost(nullptr));
    ASK(cudaFreeHost(device));
    ASK(cudaFreeHost(host));
    ASK((cudaMallocHost(&p, 64), cudaFreeHost((char *)p + 1)));
    ASK((cudaMallocHost(&p, 64), cudaFreeHost(p), cudaFreeHost(p)));
    ASK((cudaGetSymbolAddress(&p, table), cudaFree(p)));
    ASK(cudaMemGetInfo(nullptr, nullptr));
}

static cudaError_t where(const void *pointer) {
    cudaPointerAttributes is = {};
    cudaError_t status = cudaPointerGetAttributes(&is, pointer);
    note(", type %d on %d, pointers %d %d", is.type, is.device, !!is.devicePointer,
         !!is.hostPointer);
    return status;
}

static void registration() {
    ASK(cudaHostRegister(nullptr, 4096, 0));
    ASK(cudaHostRegister(other, 0, 0));
    ASK(cudaHostRegister(other, 4096, 16));
    ASK(cudaHostRegister(device, 4096, 0));
    ASK(cudaHostRegister(pinned, 4096, 0));
    ASK(cudaHostRegister((void *)4096, 4096, 0));
    ASK(cudaHostUnregister(nullptr));
    ASK(cudaHostUnregister(other));
    ASK(cudaHostUnregister(device));
    ASK(cudaHostUnregister(pinned));
    ASK(cudaHostRegister(other + 100, 100, cudaHostRegisterPortable));
    ASK(cudaHostRegister(other + 100, 100, 0));
    ASK(cudaHostRegister(other + 150, 100, 0));
    ASK(cudaHostRegister(other + 50, 100, 0));
    ASK(cudaHostRegister(other + 300, 100, 0));
    ASK(cudaHostUnregister(other + 300));
    GET(flags, cudaHostGetFlags(&flags, other + 100));
    ASK(where(other + 100));
    ASK(where(other + 99));
    ASK(cudaMemcpy(device, other + 100, 200, Up));
    ASK(cudaMemcpy(device, other + 50, 100, Up));
    ASK(cudaMemset(other + 100, 0, 100));
    ASK(cudaFreeHost(other + 100));
    ASK(cudaFree(other + 100));
    ASK(cudaHostUnregister(other + 101));
    ASK(cudaHostUnregister(other + 100));
    ASK(cudaHostUnregister(other + 100));
    ASK(cudaHostGetDevicePointer((void **)nullptr, pinned, 0));
    ASK(cudaHostGetDevicePointer(&p, nullptr, 0));
    ASK(cudaHostGetDevicePointer(&p, pinned, 1));
    ASK(cudaHostGetDevicePointer(&p, host, 0));
    ASK(cudaHostGetDevicePointer(&p, device, 0));
    GET((char *)p - pinned, cudaHostGetDevicePointer(&p, pinned + 5, 0));
    ASK(cudaHostGetFlags(nullptr, pinned));
    ASK(cudaHostGetFlags(&flags, nullptr));
    ASK(cudaHostGetFlags(&flags, host));
    ASK(cudaHostGetFlags(&flags, device));
    ASK(cudaPointerGetAttributes(nullptr, device));
    ASK(where(nullptr));
    ASK(where(host));
    ASK(where(device + 5));
    ASK(where(pinned + 5));
    ASK((cudaGetSymbolAddress(&p, constants), where(p)));
    ASK((cudaMalloc(&p, 100), where((char *)p + 100)));
    ASK((cudaFree(p), where(p)));
}

static void copies() {
    struct End {
        const char *name;
        char *pointer;
    };

    const End ends[] = {{"device", device}, {"pinned", pinned}, {"host", host}, {"null", nullptr}};
    for (End to : ends)
        for (End from : ends)
            for (int kind = 0; kind < 5; kind++)
                ASK_AS(text("copy to %s from %s, kind %d", to.name, from.name, kind),
                       cudaMemcpy(to.pointer, from.pointer ? from.pointer + 64 : nullptr, 8,
                                  (cudaMemcpyKind)kind));
    ASK(cudaMemcpy(nullptr, nullptr, 0, Up));
    ASK(cudaMemcpy(device, host, 0, Bad));
    ASK(cudaMemcpy(nullptr, host, 4, Bad));
    ASK(cudaMemcpy(device, device, 64, Across));
    ASK(cudaMemcpy(device + Size, host, 0, Up));
    ASK(cudaMemcpy(device + 1, host, Size, Up));
    ASK(cudaMemcpy(device, pinned + 1, Size, Up));
    ASK(cudaMemcpy(device, host, SIZE_MAX, Up));
    ASK(cudaMemcpyAsync(device, host, 0, Bad));
    ASK(cudaMemcpyAsync(nullptr, nullptr, 0, Up));
    ASK(cudaMemcpyAsync(host, device, 4, Up));
    ASK(cudaMemcpyPeer(device, 0, device + 64, 0, 4));
    ASK(cudaMemcpyPeer(device, 0, device + 64, 1, 4));
    ASK(cudaMemcpyPeer(device, 1, device + 64, 0, 0));
    ASK(cudaMemcpyPeer(device, 0, host, 0, 4));
    ASK(cudaMemcpyPeer(device, 0, pinned, 0, 4));
    ASK(cudaMemcpyPeerAsync(nullptr, 0, nullptr, 0, 0));
    ASK(cudaMemcpyPeerAsync(nullptr, 0, device, 0, 4));

    for (size_t pitch : {size_t(0), size_t(4), size_t(8), size_t(1) << 31})
        for (size_t width : {0, 8})
            for (size_t rows : {0, 1, 2}) {
                if (pitch < Size || rows < 2)
                    ASK_AS(text("2D from pitch %zu, %zu by %zu", pitch, width, rows),
                           cudaMemcpy2D(device, 64, host, pitch, width, rows, Up));
                ASK_AS(text("2D to pitch %zu, %zu by %zu", pitch, width, rows),
                       cudaMemcpy2DAsync(device, pitch, host, 64, width, rows, Up));
                ASK_AS(text("2D fill, pitch %zu, %zu by %zu", pitch, width, rows),
                       cudaMemset2D(device, pitch, 0, width, rows));
            }
    ASK(cudaMemcpy2D(nullptr, 8, nullptr, 8, 0, 0, Up));
    ASK(cudaMemcpy2D(nullptr, 8, host, 8, 8, 2, Up));
    ASK(cudaMemcpy2D(nullptr, 4, host, 8, 8, 2, Up));
    ASK(cudaMemcpy2D(device, 8, host, 8, 0, 0, Bad));
    ASK(cudaMemcpy2D(device, 4, host, 8, 8, 2, Bad));
    ASK(cudaMemcpy2D(device, 8, host, 8, 8, 2, Down));
    ASK(cudaMemcpy2D(device, 8, host, 8, 8, 2, Across));
    ASK(cudaMemcpy2D(host, 8, other, 8, 8, 2, Up));
    ASK(cudaMemcpy2D(host, 8, other, 8, 8, 2, Beside));
    ASK(cudaMemcpy2D(device, 8, device + 64, 8, 8, 2, Up));
    ASK(cudaMemcpy2D(device, Size - 8, host, 8, 8, 2, Up));
    ASK(cudaMemcpy2D(device, Size - 7, host, 8, 8, 2, Up));

    ASK(cudaMemset(nullptr, 0, 0));
    ASK(cudaMemset(nullptr, 0, 1));
    ASK(cudaMemset(host, 0, 0));
    ASK(cudaMemset(pinned, 0, 4));
    ASK(cudaMemset(device + 1, 0, Size));
    ASK(cudaMemsetAsync(host, 0, 4));
    ASK(cudaMemset2D(nullptr, 8, 0, 8, 2));
    ASK(cudaMemset2D(host, 8, 0, 8, 2));
    ASK(cudaMemset2D(device, Size - 7, 0, 8, 2));
}

#define COPY_3D(...)                                                                               \
    ASK_AS("3D with " #__VA_ARGS__, [] {                                                           \
        cudaMemcpy3DParms c = {                                                                    \
            nullptr, {}, {host, 64, 64, 8}, nullptr, {}, {device, 64, 64, 8}, {32, 4, 2}, Up};     \
        __VA_ARGS__;                                                                               \
        return cudaMemcpy3D(&c);                                                                   \
    }())

static void volumes() {
    ASK(cudaMemcpy3D(nullptr));
    ASK(cudaMemcpy3DAsync(nullptr));
    COPY_3D(c = {});
    COPY_3D(c.kind = Bad);
    COPY_3D(c.kind = Down);
    COPY_3D(c.kind = Any);
    COPY_3D(c.extent.width = 0);
    COPY_3D(c.extent.depth = 0);
    COPY_3D(c.extent.depth = 0, c.kind = Bad);
    COPY_3D(c.extent.depth = 0, c.dstPtr.ptr = nullptr);
    COPY_3D(c.extent.depth = 0, c.extent.width = 65);
    COPY_3D(c.dstPtr.ptr = nullptr);
    COPY_3D(c.srcPtr.ptr = nullptr);
    COPY_3D(c.dstPtr.xsize = c.srcPtr.xsize = 0);
    COPY_3D(c.extent.width = 65);
    COPY_3D(c.extent = {65, 1, 1});
    COPY_3D(c.extent = {65, 2, 1});
    COPY_3D(c.srcPos.x = 33);
    COPY_3D(c.srcPos.y = 5);
    COPY_3D(c.dstPos.z = 126);
    COPY_3D(c.dstPos.z = 127);
    COPY_3D(c.dstPos.x = SIZE_MAX);
    for (size_t ysize : {0, 2})
        for (cudaExtent extent : {cudaExtent{32, 1, 1}, {32, 4, 1}, {32, 1, 2}, {32, 4, 2}})
            for (size_t pitch : {0, 16, 64}) {
                cudaPitchedPtr to = {device, pitch, 64, ysize};
                cudaMemcpy3DParms c = {nullptr, {}, {host, 64, 64, 8}, nullptr, {}, to, extent, Up};
                char shape[64];
                sprintf(shape, "32x%zux%zu in %zux%zu", extent.height, extent.depth, pitch, ysize);
                ASK_AS(text("3D copy of %s", shape), cudaMemcpy3D(&c));
                ASK_AS(text("3D fill of %s", shape), cudaMemset3D(to, 0, extent));
            }
    COPY_3D(c.dstPtr.ysize = 0, c.dstPos.y = 3, c.extent.depth = 1);
    COPY_3D(c.dstPtr.ysize = 0, c.dstPos.z = 3, c.extent.depth = 1);
    COPY_3D(c.dstPtr.pitch = 0, c.dstPos.x = 3, c.extent = {8, 1, 1});
    COPY_3D(c.dstPtr.pitch = 0, c.dstPos.y = 3, c.extent = {8, 1, 1});
    ASK(cudaMemset3D({nullptr, 64, 64, 8}, 0, {0, 1, 1}));
    ASK(cudaMemset3D({nullptr, 64, 64, 8}, 0, {1, 1, 1}));
    ASK(cudaMemset3D({device, 64, 8, 8}, 0, {64, 8, 2}));
    ASK(cudaMemset3D({device, 64, 8, 8}, 0, {32, 4, 2}));
    ASK(cudaMemset3D({device, 64, 64, 8}, 0, {65, 8, 0}));
    ASK(cudaMemset3DAsync({device, 64, 64, 8}, 0, {64, 8, 129}));
}

static void symbols() {
    const void *none = nullptr;
    for (int kind : {0, 1, 2, 3, 4, 7}) {
        ASK_AS(text("to a symbol, kind %d", kind),
               cudaMemcpyToSymbol(table, pinned, 4, 0, (cudaMemcpyKind)kind));
        ASK_AS(text("from a symbol, kind %d", kind),
               cudaMemcpyFromSymbolAsync(pinned, table, 4, 0, (cudaMemcpyKind)kind));
    }
    ASK(cudaMemcpyToSymbol(none, host, 4));
    ASK(cudaMemcpyToSymbol(none, host, 0));
    ASK(cudaMemcpyToSymbol(host, other, 0));
    ASK(cudaMemcpyToSymbol(table[1], host, 4));
    ASK(cudaMemcpyToSymbol((const void *)device, host, 4));
    ASK((cudaGetSymbolAddress(&p, table), cudaMemcpyToSymbol((const void *)p, host, 4)));
    ASK(cudaMemcpyToSymbol(table, nullptr, 4));
    ASK(cudaMemcpyToSymbol(table, nullptr, 0));
    ASK(cudaMemcpyToSymbol(table, host, 0, 64));
    ASK(cudaMemcpyToSymbol(table, host, 0, 65));
    ASK(cudaMemcpyToSymbol(table, host, 0, 0, Down));
    ASK(cudaMemcpyToSymbol(table, host, 65, 0, Down));
    ASK(cudaMemcpyToSymbol(table, host, 8, SIZE_MAX));
    ASK(cudaMemcpyToSymbol(constants, device, 4, 0, Across));
    ASK(cudaMemcpyToSymbol(constants, device, 4));
    ASK(cudaMemcpyFromSymbol(host, none, 0));
    ASK(cudaMemcpyFromSymbol(nullptr, constants, 4));
    ASK(cudaMemcpyFromSymbol(host, constants, 4, 61));
    ASK(cudaGetSymbolAddress(&p, none));
    ASK(cudaGetSymbolAddress(&p, host));
    ASK(cudaGetSymbolSize(&size, none));
    ASK((cudaGetSymbolAddress(&p, constants), cudaMemset(p, 0, 64)));
    ASK(cudaMemset(p, 0, 65));
}

static cudaError_t accounts(cudaMemPool_t pool) {
    for (int attribute = 5; attribute <= 8; attribute++) {
        uint64_t amount = 0;
        cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, &amount);
        note(" %llu", (unsigned long long)amount);
    }
    return cudaSuccess;
}

#define POOL(...)                                                                                  \
    ASK_AS("a pool with " #__VA_ARGS__, [] {                                                       \
        cudaMemPoolProps c = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};       \
        cudaMemPool_t made;                                                                        \
        __VA_ARGS__;                                                                               \
        return cudaMemPoolCreate(&made, &c);                                                       \
    }())

static void pools() {
    cudaMemPool_t pool, own, current;
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned, {}, {cudaMemLocationTypeDevice}};
    uint64_t amount = 0, zero = 0, all = UINT64_MAX;
    int two = 2;
    void *q;
    ASK(cudaDeviceGetDefaultMemPool(nullptr, 0));
    ASK(cudaDeviceGetDefaultMemPool(&pool, 1));
    ASK(cudaDeviceGetMemPool(nullptr, 0));
    ASK(cudaDeviceGetMemPool(&pool, 1));
    cudaDeviceGetDefaultMemPool(&pool, 0);
    ASK(cudaDeviceSetMemPool(0, nullptr));
    ASK(cudaDeviceSetMemPool(1, pool));
    ASK(cudaMallocAsync((void **)nullptr, 4, 0));
    GET(p != nullptr, cudaMallocAsync(&(p = host), 0, 0));
    GET(p != nullptr, cudaMallocAsync(&(p = host), Huge, 0));
    ASK(cudaMallocFromPoolAsync(&p, 4, nullptr, 0));
    ASK(cudaMallocFromPoolAsync(&p, 0, nullptr, 0));
    ASK(cudaFreeAsync(nullptr, 0));
    ASK(cudaFreeAsync(host, 0));
    ASK(cudaFreeAsync(pinned, 0));
    ASK((cudaMalloc(&p, 64), cudaFreeAsync(p, 0)));
    ASK((cudaMallocAsync(&p, 64, 0), cudaFreeAsync((char *)p + 1, 0)));
    ASK(where(p));
    ASK(cudaFree(p));
    ASK(cudaMemPoolCreate(nullptr, &properties));
    ASK(cudaMemPoolCreate(&own, nullptr));
    POOL(c.allocType = cudaMemAllocationTypeInvalid);
    POOL(c.location.id = -1);
    POOL(c.location.type = (cudaMemLocationType)7);
    POOL(c.handleTypes = cudaMemHandleTypeWin32);
    POOL(c.win32SecurityAttributes = host);
    POOL(c.usage = 64);
    POOL(c.reserved[3] = 1);
    POOL(c.maxSize = 1);
    ASK(cudaMemPoolDestroy(nullptr));
    ASK(cudaMemPoolDestroy(pool));
    ASK(cudaMemPoolTrimTo(nullptr, 0));
    cudaMemPoolCreate(&own, &properties);
    for (int attribute = 0; attribute < 10; attribute++) {
        GET(amount, cudaMemPoolGetAttribute(own, (cudaMemPoolAttr)attribute, &(amount = 0)));
        ASK_AS(text("set attribute %d", attribute),
               cudaMemPoolSetAttribute(own, (cudaMemPoolAttr)attribute, &zero));
    }
    ASK(cudaMemPoolGetAttribute(own, cudaMemPoolAttrUsedMemHigh, nullptr));
    ASK(cudaMemPoolGetAttribute(nullptr, cudaMemPoolAttrUsedMemHigh, &amount));
    ASK(cudaMemPoolSetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &two));
    GET(two, cudaMemPoolGetAttribute(own, cudaMemPoolReuseAllowOpportunistic, &two));
    ASK((cudaMallocFromPoolAsync(&p, 1000, own, 0), accounts(own)));
    ASK((cudaMallocFromPoolAsync(&q, 40 << 20, own, 0), accounts(own)));
    ASK((cudaFreeAsync(q, 0), accounts(own)));
    ASK(accounts(own));
    ASK((cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemHigh, &zero), accounts(own)));
    ASK((cudaMemPoolSetAttribute(own, cudaMemPoolAttrReservedMemHigh, &zero), accounts(own)));
    ASK((cudaFreeAsync(p, 0), accounts(own)));
    cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &all);
    ASK((cudaMallocFromPoolAsync(&q, 70 << 20, own, 0), cudaFreeAsync(q, 0), accounts(own)));
    ASK(accounts(own));
    ASK((cudaMemPoolTrimTo(own, 1), accounts(own)));
    ASK((cudaMemPoolTrimTo(own, 0), accounts(own)));

    cudaMemAccessFlags access;
    cudaMemLocation here = {cudaMemLocationTypeDevice, 0}, absent = {cudaMemLocationTypeDevice, 1};
    cudaMemLocation nowhere = {}, on_host = {cudaMemLocationTypeHost};
    GET(access, cudaMemPoolGetAccess(&access, own, &here));
    ASK(cudaMemPoolGetAccess(&access, own, nullptr));
    ASK(cudaMemPoolGetAccess(&access, own, &absent));
    ASK(cudaMemPoolGetAccess(&access, own, &nowhere));
    GET(access, cudaMemPoolGetAccess(&access, own, &on_host));
    ASK(cudaMemPoolSetAccess(own, nullptr, 0));
    for (cudaMemLocation location : {here, absent, nowhere, on_host})
        for (int wanted = 0; wanted < 4; wanted++) {
            cudaMemAccessDesc one = {location, (cudaMemAccessFlags)wanted};
            ASK_AS(text("access %d for %d %d", wanted, location.type, location.id),
                   cudaMemPoolSetAccess(own, &one, 1));
        }
    ASK(cudaDeviceSetMemPool(0, own));
    ASK((cudaMallocAsync(&p, 64, 0), cudaMemPoolDestroy(own)));
    GET(current == pool, cudaDeviceGetMemPool(&current, 0));
    ASK(cudaMemset(p, 0, 64));
    ASK(cudaFreeAsync(p, 0));
}

static void questions() {
    cudaMalloc(&device, Size);
    cudaMallocHost(&pinned, Size);
    copies();
    volumes();
    symbols();
    pools();
    registration();
    allocations();
}
