/* The row of the device table, as CUDA presents it. */
#include "runtime/queue/streams.h"

#include <stdlib.h>
#include <string.h>

#define PCI_BUS_ID "0000:01:00.0"

/* The limits of images are those of compute capability 6.0 and later on every device. */
static const struct cudaDeviceProp common = {
    .warpSize = WARP_LANES,
    .memPitch = INT_MAX,
    .textureAlignment = 512,
    .texturePitchAlignment = 32,
    .surfaceAlignment = 512,
    .maxTexture1D = 131072,
    .maxTexture1DMipmap = 32768,
    .maxTexture1DLinear = 1 << 28,
    .maxTexture2D = {131072, 65536},
    .maxTexture2DMipmap = {32768, 32768},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DGather = {32768, 32768},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTexture3DAlt = {8192, 8192, 32768},
    .maxTextureCubemap = 32768,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTextureCubemapLayered = {32768, 2046},
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},
    .maxSurface1DLayered = {32768, 2048},
    .maxSurface2DLayered = {32768, 32768, 2048},
    .maxSurfaceCubemap = 32768,
    .maxSurfaceCubemapLayered = {32768, 2046},
    .pciBusID = 1,
    .canMapHostMemory = 1,
    .hostRegisterSupported = 1,
    .hostRegisterReadOnlySupported = 1,
    .deviceNumaId = -1,
};

static void describe_features(struct cudaDeviceProp *p, const Device *device) {
    p->concurrentKernels = p->unifiedAddressing = device->major >= 2;
    p->globalL1CacheSupported = p->localL1CacheSupported = device->major >= 2;
    p->managedMemory = p->streamPrioritiesSupported = device->major >= 3;
    p->concurrentManagedAccess = p->cooperativeLaunch = device->major >= 6;
    p->computePreemptionSupported = p->canUseHostPointerForRegisteredMem = device->major >= 6;
    p->memoryPoolsSupported = device->major >= 6;
    p->asyncEngineCount = (int)device->copy_engines;
    p->deviceOverlap = device->copy_engines > 0;
    bool for_servers = device->minor == 0; /* the x.0 chips have full double precision */
    p->ECCEnabled = for_servers;
    p->singleToDoublePrecisionPerfRatio = for_servers ? 2 : device->major >= 8 ? 64 : 32;
    if (device->major >= 8) {
        p->persistingL2CacheMaxSize = (int)(device->l2_bytes / 8 * 5);
        p->accessPolicyMaxWindowSize = MAX_WINDOW_BYTES;
    }
}

static struct cudaDeviceProp describe(const Device *device) {
    struct cudaDeviceProp p = common;
    snprintf(p.name, sizeof p.name, "%s", device->product);
    memcpy(p.uuid.bytes, "cusim simulation", sizeof p.uuid.bytes);
    p.major = (int)device->major;
    p.minor = (int)device->minor;
    p.multiProcessorCount = (int)device->multiprocessors;
    p.clockRate = (int)device->clock_khz;

    p.totalGlobalMem = device->global_bytes;
    p.totalConstMem = device->constant_bytes;
    p.sharedMemPerBlock = device->shared_bytes_per_block;
    p.sharedMemPerBlockOptin = device->shared_bytes_per_block_optin;
    p.sharedMemPerMultiprocessor = device->shared_bytes_per_multiprocessor;
    p.reservedSharedMemPerBlock = device->reserved_shared_bytes_per_block;
    p.regsPerBlock = (int)device->registers_per_block;
    p.regsPerMultiprocessor = (int)device->registers_per_multiprocessor;
    p.memoryClockRate = (int)device->memory_clock_khz;
    p.memoryBusWidth = (int)device->memory_bus_bits;
    p.l2CacheSize = (int)device->l2_bytes;

    p.maxThreadsPerBlock = (int)device->threads_per_block;
    p.maxThreadsPerMultiProcessor = (int)device->threads_per_multiprocessor;
    p.maxBlocksPerMultiProcessor = (int)device->blocks_per_multiprocessor;
    memcpy(p.maxThreadsDim, &device->max_block, sizeof p.maxThreadsDim);
    memcpy(p.maxGridSize, &device->max_grid, sizeof p.maxGridSize);
    describe_features(&p, device);
    return p;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
    API_QUERY;
    NEED(properties);
    KNOWN_DEVICE(device);
    *properties = describe(runtime.device);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    API_QUERY;
    NEED(value);
    KNOWN_DEVICE(device);
    VALID(attribute > 0 && attribute < cudaDevAttrMax, "a device has no attribute %d", attribute);
    struct cudaDeviceProp p = describe(runtime.device);
    const int answers[cudaDevAttrMax] = {
    /* those not listed are features that cusim lacks */
#define CUSIM_ATTRIBUTE(name, number, field) [number] = (int)p.field,
#include "runtime/include/cusim/attributes.def"
    };
    *value = answers[attribute];
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *name, int length, int device) {
    API_QUERY;
    NEED(name);
    KNOWN_DEVICE(device);
    VALID(length > 0, "the buffer has no room");
    snprintf(name, (size_t)length, "%s", PCI_BUS_ID);
    VALID((size_t)length >= sizeof PCI_BUS_ID, "the name needs %zu bytes", sizeof PCI_BUS_ID);
    return cudaSuccess;
}

/* Of domain:bus:device.function, either the first part or the last may be left out. */
static bool read_pci_address(const char *text, unsigned long parts[4]) {
    const char *colon = strchr(text, ':');
    size_t first = colon && strchr(colon + 1, ':') ? 0 : 1;
    for (size_t i = first;; i++) {
        char *end = NULL;
        parts[i] = strtoul(text, &end, 16);
        if (end == text || !*end || *end != "::."[i])
            return end != text && !*end && i - first >= 2;
        text = end + 1;
    }
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *name) {
    API_QUERY;
    NEED(device);
    NEED(name);
    unsigned long wanted[4] = {0}, own[4] = {0};
    VALID(read_pci_address(name, wanted), "a PCI address looks like %s", PCI_BUS_ID);
    read_pci_address(PCI_BUS_ID, own);
    REQUIRE(memcmp(wanted, own, sizeof own) == 0, cudaErrorInvalidDevice,
            "the only device is at %s", PCI_BUS_ID);
    *device = 0;
    return cudaSuccess;
}
