/* Choosing, setting up, waiting for and resetting the one device. */
#include "runtime/include/cuda_profiler_api.h"
#include "runtime/kernels/modules.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/memory/allocations.h"
#include "runtime/queue/events.h"

static unsigned device_flags;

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
    VALID(count == 0 || (count == 1 && devices), "the list is null, or not of the one device");
    for (int i = 0; i < count; i++)
        KNOWN_DEVICE(devices[i]);
    return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    API_QUERY;
    KNOWN_FLAGS(flags, cudaDeviceMask);
    VALID(__builtin_popcount(flags & cudaDeviceScheduleMask) <= 1,
          "the flags name more than one way to wait");
    device_flags =
        flags & (cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops);
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    API_QUERY;
    NEED(flags);
    *flags = device_flags | cudaDeviceMapHost;
    return cudaSuccess;
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
    API_QUERY;
    KNOWN_DEVICE(device);
    return flags & cudaInitDeviceFlagsAreValid ? cudaSetDeviceFlags(deviceFlags) : cudaSuccess;
}

/* Limits and preferences. */

static size_t within(size_t value, size_t least, size_t most) {
    return value < least ? least : value > most ? most : value;
}

/* Refuses a value, or changes it to the one that takes effect. */
static cudaError_t adjust_limit(enum cudaLimit limit, size_t *value) {
    enum { KIB = 1024, WIDEST_FETCH = 128, L2_WAYS = 16, PERSISTING_WAYS = 10 };

    const Device *device = runtime.device;
    size_t way = device->major >= 8 ? device->l2_bytes / L2_WAYS : 0;
    switch (limit) {
    case cudaLimitStackSize:
        VALID(*value < device->local_bytes_per_thread,
              "a thread of the %s has less than %u bytes of stack", device->name,
              device->local_bytes_per_thread);
        *value = round_up(*value, 16);
        break;
    case cudaLimitPrintfFifoSize:
        VALID(!modules_usage()->printf, "a kernel with printf or assert has been launched already");
        *value = round_up(within(*value, 512 * (size_t)KIB, device->global_bytes), 256);
        break;
    case cudaLimitMallocHeapSize:
        VALID(!modules_usage()->heap, "a kernel with malloc or free has been launched already");
        *value =
            round_up(within(*value, 4096 * (size_t)KIB, device->global_bytes), 64 * (size_t)KIB);
        break;
    case cudaLimitDevRuntimePendingLaunchCount:
        *value = within(*value, 32, SIZE_MAX);
        break;
    case cudaLimitMaxL2FetchGranularity:
        VALID(*value <= WIDEST_FETCH, "the L2 cache fetches at most %d bytes", WIDEST_FETCH);
        break;
    case cudaLimitPersistingL2CacheSize:
        VALID(*value <= way * PERSISTING_WAYS, "the %s lets at most %zu bytes persist",
              device->name, way * PERSISTING_WAYS);
        *value = way ? round_up(*value, way) : 0;
        break;
    case cudaLimitDevRuntimeSyncDepth:
        break;
    }
    return cudaSuccess;
}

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
    API_CALL;
    TRY(capture_refuse_unsafe());
    VALID((unsigned)limit < COUNT_OF(runtime.limits), "%d is no cudaLimit", limit);
    TRY(check_limit(limit));
    TRY(adjust_limit(limit, &value));
    queue_run_all(); /* under the old limit */
    if (limit == cudaLimitMallocHeapSize)
        memory_set_heap_size(runtime.memory, value);
    runtime.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    API_CALL;
    NEED(preference);
    *preference = modules_usage()->cache;
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    VALID(preference <= cudaFuncCachePreferEqual, "%d is no cudaFuncCache", preference);
    modules_usage()->cache = preference;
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
    KNOWN_DEVICE(peer);
    KNOWN_FLAGS(flags, 0);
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
    device_flags = 0;
    if (runtime.sticky) /* as on an H100: only a new process gets the device back */
        runtime.sticky = cudaErrorDevicesUnavailable;
    return cudaSuccess;
}
