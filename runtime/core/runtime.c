#include "runtime/core/runtime.h"

#include "runtime/core/ending.h"
#include "sim/os/os.h"

#include <stdlib.h>
#include <string.h>

Runtime runtime = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local Call current_call;

void runtime_default_limits(void) {
    const Device *device = runtime.device;
    const size_t defaults[COUNT_OF(runtime.limits)] = {
        [cudaLimitStackSize] = 1024,
        [cudaLimitPrintfFifoSize] = (size_t)device->multiprocessors << 16,
        [cudaLimitMallocHeapSize] = DEFAULT_HEAP_BYTES,
        [cudaLimitDevRuntimeSyncDepth] = 2,
        [cudaLimitDevRuntimePendingLaunchCount] = 2048,
        [cudaLimitMaxL2FetchGranularity] = 64,
        [cudaLimitPersistingL2CacheSize] = device->major >= 8 ? device->l2_bytes / 16 * 3 : 0,
    };
    memcpy(runtime.limits, defaults, sizeof defaults);
    memory_set_heap_size(runtime.memory, DEFAULT_HEAP_BYTES);
}

static void start(void) {
    Error error;
    if (!options_from_environment(&runtime.options, &error))
        fatal("%s", error.text);
    runtime.device = runtime.options.device;
    runtime.record = recorder_create(&runtime.options);
    runtime.machine = machine_create(runtime.device, gpu_executor(&runtime.options));
    runtime.memory = runtime.machine->memory;
    runtime.gpu = gpu_create(runtime.machine, &runtime.options, runtime.record);
    memory_set_ceiling(runtime.memory, runtime.options.max_memory);
    runtime_default_limits();
    ending_prepare();
}

/* A program that never calls CUDA gets a record too. */
__attribute__((constructor)) void runtime_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

void runtime_spawn(void *(*body)(void *)) {
    pthread_t thread;
    int status = os_thread_start(&thread, body, NULL);
    if (status)
        fatal("cannot start a thread: %s", strerror(status));
    pthread_detach(thread);
}

int api_enter(const char *name, const void *caller) {
    if (current_call.depth++ == 0) {
        runtime_start();
        pthread_mutex_lock(&runtime.lock);
        current_call.name = name;
        current_call.caller = caller;
        current_call.site = NULL;
    }
    return 1;
}

void api_leave(const int *entered) {
    (void)entered;
    if (--current_call.depth == 0)
        pthread_mutex_unlock(&runtime.lock);
}

const void *call_site(void) {
    bool wanted = runtime.options.check_bounds || runtime.options.profile;
    if (!current_call.site)
        current_call.site = wanted ? host_call_site(current_call.caller) : current_call.caller;
    return current_call.site;
}

Description name_allocation(const Allocation *allocation) {
    static const char *const kinds[] = {
        [MEMORY_GLOBAL] = "device memory",      [MEMORY_VARIABLE] = "device memory",
        [MEMORY_CONSTANT] = "constant memory",  [MEMORY_HEAP] = "memory from a kernel's malloc",
        [MEMORY_PINNED] = "pinned host memory", [MEMORY_REGISTERED] = "registered host memory",
        [MEMORY_MANAGED] = "managed memory",
    };
    Description description;
    char *name = allocation->name ? readable_name(allocation->name) : NULL;
    snprintf(description.text, sizeof description.text, name ? "`%s`" : "%s",
             name ? name : kinds[allocation->kind]);
    free(name);
    return description;
}

Description describe_allocation(const Allocation *allocation) {
    Description description;
    snprintf(description.text, sizeof description.text, "%zu %s of %.160s", allocation->size,
             allocation->size == 1 ? "byte" : "bytes", name_allocation(allocation).text);
    return description;
}

void add_allocation_places(Finding *finding, const Allocation *allocation) {
    const Place extra[] = {
        {.host_address = allocation->freed_at, .role = "the memory was freed here"},
        {allocation->line, allocation->allocated_at, "the memory was allocated here"},
    };
    Place *place = finding->places, *end = place + MAX_PLACES;
    while (place < end && (place->host_address || place->source.file))
        place++;
    for (size_t i = 0; i < COUNT_OF(extra) && place < end; i++)
        if (extra[i].host_address || extra[i].source.file)
            *place++ = extra[i];
}
