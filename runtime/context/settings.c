#include "runtime/context/settings.h"

#include <string.h>

void settings_reset(Context *context) {
    const Device *device = context->device;
    const size_t defaults[COUNT_OF(context->settings.limits)] = {
        [cudaLimitStackSize] = 1024,
        [cudaLimitPrintfFifoSize] = (size_t)device->multiprocessors << 16,
        [cudaLimitMallocHeapSize] = DEFAULT_HEAP_BYTES,
        [cudaLimitDevRuntimeSyncDepth] = 2,
        [cudaLimitDevRuntimePendingLaunchCount] = 2048,
        [cudaLimitMaxL2FetchGranularity] = 64,
        [cudaLimitPersistingL2CacheSize] = device->major >= 8 ? device->l2_bytes / 16 * 3 : 0,
    };
    context->settings = (DeviceSettings){0};
    memcpy(context->settings.limits, defaults, sizeof defaults);
    memory_set_heap_size(context->memory, DEFAULT_HEAP_BYTES);
}

static size_t within(size_t value, size_t least, size_t most) {
    return value < least ? least : value > most ? most : value;
}

cudaError_t limit_adjust(Context *context, enum cudaLimit limit, size_t *value) {
    enum { KIB = 1024, WIDEST_FETCH = 128, L2_WAYS = 16, PERSISTING_WAYS = 10 };

    const Device *device = context->device;
    size_t way = device->major >= 8 ? device->l2_bytes / L2_WAYS : 0;
    switch (limit) {
    case cudaLimitStackSize:
        VALID(*value < device->local_bytes_per_thread,
              "a thread of the %s has less than %u bytes of stack", device->name,
              device->local_bytes_per_thread);
        *value = round_up(*value, 16);
        break;
    case cudaLimitPrintfFifoSize:
        VALID(!context->settings.printf_used,
              "a kernel with printf or assert has been launched already");
        *value = round_up(within(*value, 512 * (size_t)KIB, device->global_bytes), 256);
        break;
    case cudaLimitMallocHeapSize:
        VALID(!context->settings.heap_used,
              "a kernel with malloc or free has been launched already");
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

cudaError_t limit_check(Context *context, enum cudaLimit limit) {
    bool withdrawn = limit == cudaLimitDevRuntimeSyncDepth && context->device->major >= 9;
    REQUIRE((unsigned)limit < COUNT_OF(context->settings.limits) && !withdrawn,
            cudaErrorUnsupportedLimit, "the %s has no limit %d", context->device->name, limit);
    return cudaSuccess;
}
