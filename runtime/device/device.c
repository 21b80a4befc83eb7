/* Choosing, setting up, waiting for and resetting the one device. */
#include "runtime/include/cuda_profiler_api.h"
#include "runtime/kernels/modules.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/memory/allocations.h"
#include "runtime/queue/events.h"

static struct Settings {
    unsigned flags;
    enum cudaFuncCache cache;
} settings;

static cudaError_t answer(int *place, int value) {
    VALID(place, "the place for the answer is null");
    *place = value;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) {
    API_QUERY;
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    API_QUERY;
    return answer(version, CUDART_VERSION);
}

cudaError_t cudaGetDeviceCount(int *count) {
    API_QUERY;
    return answer(count, 1);
}

cudaError_t cudaGetDevice(int *device) {
    API_QUERY;
    return answer(device, 0);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    API_QUERY;
    NEED(wanted);
    return answer(device, 0);
}

cudaError_t cudaSetDevice(int device) {
    API_QUERY;
    KNOWN_DEVICE(device);
    return cudaSuccess;
}

cudaError_t cudaSetValidDevices(int *devices, int count) {
    API_QUERY;
    VALID(count == 0 || (count > 0 && devices), "the list is null, or its length negative");
    for (int i = 0; i < count; i++)
        KNOWN_DEVICE(devices[i]);
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    API_QUERY;
    KNOWN_FLAGS(flags, cudaDeviceMask);
    settings.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    API_QUERY;
    NEED(flags);
    *flags = settings.flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
    API_QUERY;
    KNOWN_DEVICE(device);
    KNOWN_FLAGS(flags, cudaInitDeviceFlagsAreValid);
    return flags ? cudaSetDeviceFlags(deviceFlags) : cudaSuccess;
}

/* Limits and preferences. */

static cudaError_t check_limit(enum cudaLimit limit) {
    bool withdrawn = limit == cudaLimitDevRuntimeSyncDepth && runtime.device->major >= 9;
    REQUIRE((unsigned)limit < COUNT_OF(runtime.limits) && !withdrawn, cudaErrorUnsupportedLimit,
            "the %s has no limit %d", runtime.device->name, limit);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    API_CALL;
    NEED(value);
    TRY(check_limit(limit));
    *value = runtime.limits[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    enum { STACK_ALIGNMENT = 16 };

    API_CALL;
    TRY(check_limit(limit));
    const Device *device = runtime.device;
    VALID(limit != cudaLimitStackSize || value <= device->local_bytes_per_thread,
          "a thread of the %s has at most %u bytes of stack", device->name,
          device->local_bytes_per_thread);
    REQUIRE(value <= device->global_bytes, cudaErrorMemoryAllocation,
            "%zu bytes are more than the %s has", value, device->name);
    queue_run_all(); /* under the old limit */
    if (limit == cudaLimitMallocHeapSize)
        memory_set_heap_size(runtime.memory, value);
    runtime.limits[limit] = limit == cudaLimitStackSize ? round_up(value, STACK_ALIGNMENT) : value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    API_CALL;
    NEED(preference);
    *preference = settings.cache;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    API_CALL;
    VALID(preference <= cudaFuncCachePreferEqual, "%d is no cudaFuncCache", preference);
    settings.cache = preference;
    return cudaSuccess;
}

/* Only Kepler could widen its banks. Every device here ignores the request, as a real one does. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig bankSize) {
    API_CALL;
    VALID(bankSize <= cudaSharedMemBankSizeEightByte, "%d is no cudaSharedMemConfig", bankSize);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *bankSize) {
    API_CALL;
    NEED(bankSize);
    *bankSize = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

/* No line of the modelled cache is ever made to persist, so there is none to let go. */
cudaError_t cudaCtxResetPersistingL2Cache(void) {
    API_QUERY;
    return api_status();
}

/* As under ncu's default settings, every launch is profiled, between these calls or not. */
cudaError_t cudaProfilerStart(void) {
    API_QUERY;
    return api_status();
}

cudaError_t cudaProfilerStop(void) {
    API_QUERY;
    return api_status();
}

/* Peers, of which it has none. */

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    API_QUERY;
    KNOWN_DEVICE(device ? device : peer);
    return answer(can, 0);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    API_CALL;
    KNOWN_FLAGS(flags, 0);
    KNOWN_DEVICE(peer);
    return refuse(cudaErrorPeerAccessUnsupported, "a device is no peer of its own");
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    API_CALL;
    KNOWN_DEVICE(peer);
    return refuse(cudaErrorPeerAccessNotEnabled, "access to it was never enabled");
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int from,
                                      int to) {
    (void)attribute;
    API_QUERY;
    NEED(value);
    KNOWN_DEVICE(from ? from : to);
    return refuse(cudaErrorInvalidDevice, "a device is no peer of its own");
}

/* Waiting and starting again. */

cudaError_t cudaDeviceSynchronize(void) {
    API_CALL;
    TRY(capture_refuse_in(NULL));
    return queue_wait_for_device();
}

cudaError_t cudaDeviceReset(void) {
    API_QUERY;
    if (current_call.in_callback)
        return api_status();
    queue_wait_for_device();
    queue_pause();
    graphs_reset();
    events_reset();
    queue_reset();
    allocations_reset();
    modules_reset();
    runtime_default_limits();
    settings = (struct Settings){0};
    if (runtime.sticky) /* as on an H100: only a new process gets the device back */
        runtime.sticky = cudaErrorDevicesUnavailable;
    return cudaSuccess;
}
