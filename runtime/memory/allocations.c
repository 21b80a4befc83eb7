#include "runtime/memory/allocations.h"

#include "runtime/kernels/modules.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/memory/pools.h"
#include "runtime/races/watch.h"
#include "sim/os/os.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PITCH_ALIGNMENT = 512,
    MAX_FENCED = 4096, /* each fence is a mapping of its own, and the kernel allows only so many */
    MALLOC_HEADER_BYTES = 16,
};

/* Null for what the host cannot free. */
static const char *freeing_function(MemoryKind kind) {
    switch (kind) {
    case MEMORY_GLOBAL:
    case MEMORY_MANAGED:
        return "cudaFree";
    case MEMORY_PINNED:
        return "cudaFreeHost";
    case MEMORY_REGISTERED:
        return "cudaHostUnregister";
    default:
        return NULL;
    }
}

void allocations_enforce_ceiling(const void *site) {
    if (!memory_hit_ceiling(runtime.memory))
        return;
    char *message =
        format_text("the program asks for more than the %" PRIu64 " bytes that --max-memory allows",
                    runtime.options.max_memory);
    record_finding(runtime.record, &(Finding){.kind = FINDING_STOPPED,
                                              .message = message,
                                              .places = {{.host_address = site}},
                                              .count = 1});
    free(message);
    stop_run();
}

static void adopt(Allocation *allocation) {
    allocation->allocated_at = call_site();
    if (host_can_reach(allocation))
        watch_add(allocation);
}

/* free() and delete read just before their pointer. This makes that a fault, which has a line. */
static void fence_off(const Allocation *allocation) {
    static unsigned fenced;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (host_can_reach(allocation) && fenced++ < MAX_FENCED)
        mprotect(allocation->bytes - page, page, PROT_NONE);
}

static uint64_t free_bytes(void) {
    return runtime.device->global_bytes - memory_used(runtime.memory, MEMORY_GLOBAL);
}

cudaError_t allocation_create(MemoryKind kind, size_t size, Allocation **allocation) {
    pools_make_room(size);
    *allocation = memory_allocate(runtime.memory, kind, size);
    allocations_enforce_ceiling(call_site());
    REQUIRE(*allocation || kind != MEMORY_GLOBAL || size <= free_bytes(), cudaErrorMemoryAllocation,
            "it asks for %zu bytes, and the %s has %" PRIu64 " free", size, runtime.device->name,
            free_bytes());
    REQUIRE(*allocation, cudaErrorMemoryAllocation, "the host has no room for %zu bytes", size);
    fence_off(*allocation);
    adopt(*allocation);
    return cudaSuccess;
}

void allocation_destroy(Allocation *allocation, const void *site) {
    if (allocation->freed)
        return;
    allocation->freed_at = site;
    if (host_can_reach(allocation))
        watch_remove(allocation);
    pools_forget(allocation);
    memory_free(runtime.memory, allocation);
}

cudaError_t allocation_to_free(const void *pointer, const char *freed_with,
                               Allocation **allocation) {
    Allocation *found = *allocation = memory_find(runtime.memory, (uintptr_t)pointer);
    VALID(!symbol_is_known(pointer), "a __device__ or __constant__ variable is never freed");
    VALID(found, "the pointer does not come from CUDA; memory from malloc or new goes back through "
                 "free or delete");
    const char *right_way = found->name ? NULL : freeing_function(found->kind);
    if (found->freed || found->flags & FREE_IS_QUEUED)
        return refuse_about(found, cudaErrorInvalidValue, "the memory has been freed already");
    if (!right_way || strcmp(right_way, freed_with) != 0)
        return refuse_about(found, cudaErrorInvalidValue, "the pointer is to %s, which %s %s",
                            name_allocation(found).text, right_way ? "needs" : "the host cannot",
                            right_way ? right_way : "free");
    if (found->address != (uintptr_t)pointer)
        return refuse_about(found, cudaErrorInvalidValue,
                            "the pointer is to byte %" PRIu64 " of %s, not to its start",
                            (uintptr_t)pointer - found->address, describe_allocation(found).text);
    return cudaSuccess;
}

void allocations_reset(void) {
    Allocation *allocation = NULL;
    for (uint64_t serial = 1; (allocation = memory_by_serial(runtime.memory, serial)); serial++)
        if (!allocation->name && !pools_have_lent(allocation))
            allocation_destroy(allocation, call_site());
}

/* Findings. */

static void report_leak(const Allocation *allocation) {
    const char *right_way = freeing_function(allocation->kind);
    char *message = format_text("%s %s never freed", describe_allocation(allocation).text,
                                allocation->size == 1 ? "is" : "are");
    char *cure = format_text("Call %s on every path that leaves it behind.",
                             right_way ? right_way : "free in a kernel");
    Finding finding = {.kind = FINDING_LEAK, .message = message, .cure = cure, .count = 1};
    add_allocation_places(&finding, allocation);
    record_finding(runtime.record, &finding);
    free(cure);
    free(message);
}

void allocations_report_leaks(void) {
    const Allocation *allocation = NULL;
    for (uint64_t serial = 1; (allocation = memory_by_serial(runtime.memory, serial)); serial++)
        if (!allocation->freed && !allocation->name)
            report_leak(allocation);
}

void allocations_explain_fault(uint64_t address, const void *site) {
    Error text;
    Finding finding = {.message = text.text, .places = {{.host_address = site}}, .count = 1};
    const Allocation *allocation = memory_nearest(runtime.memory, address);
    if (allocation && !host_can_reach(allocation)) {
        finding.kind = FINDING_DEVICE_POINTER_ON_HOST;
        finding.cure = "The host reaches device memory only through CUDA: copy it with cudaMemcpy "
                       "and free it with cudaFree, or allocate it with cudaMallocManaged.";
        finding.places[0].role = "the program crashes here, as it would with a GPU";
        fail(&text, "host code follows a pointer to %s", name_allocation(allocation).text);
    } else if (allocation && !allocation->freed &&
               allocation->address - address <= MALLOC_HEADER_BYTES) {
        finding.kind = FINDING_OUT_OF_BOUNDS;
        finding.cure =
            "Give pinned memory back with cudaFreeHost, and managed memory with cudaFree.";
        fail(&text, "host code touches the bytes just before %s, as free and delete do",
             name_allocation(allocation).text);
    } else if (allocation) {
        finding.kind = allocation->freed ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS;
        fail(&text, "host code touches %s%s%s", allocation->freed ? "" : "memory outside ",
             name_allocation(allocation).text, allocation->freed ? " that has been freed" : "");
    } else if (current_call.depth && current_call.caller) {
        finding.kind = FINDING_OUT_OF_BOUNDS;
        finding.cure = "Check that each host pointer is set, and its buffer as large as the size.";
        finding.places[0].host_address = call_site();
        fail(&text, "%s crashes on host memory that the program does not own", current_call.name);
    } else {
        return;
    }
    if (allocation)
        add_allocation_places(&finding, allocation);
    record_finding(runtime.record, &finding);
}

/* The API. */

static cudaError_t allocate_for(void **pointer, MemoryKind kind, size_t size, unsigned flags) {
    VALID(pointer, "the first argument is null; it must be the address of a pointer");
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    TRY(capture_refuse_unsafe());
    Allocation *allocation = NULL;
    TRY(allocation_create(kind, size, &allocation));
    allocation->flags = flags;
    *pointer = (void *)(uintptr_t)allocation->address;
    return cudaSuccess;
}

/* Freeing waits for the device, so that no kernel loses its memory. */
static cudaError_t release(const void *pointer, const char *freed_with) {
    TRY(capture_refuse_unsafe());
    if (!pointer)
        return cudaSuccess;
    Allocation *allocation = NULL;
    TRY(allocation_to_free(pointer, freed_with, &allocation));
    TRY(queue_wait_for_device());
    queue_pause();
    allocation_destroy(allocation, call_site());
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    API_CALL;
    return allocate_for(pointer, MEMORY_GLOBAL, size, 0);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    API_CALL;
    NEED(pitch);
    size_t rounded = round_up(width, PITCH_ALIGNMENT), size = 0;
    *pitch = 0;
    VALID(rounded >= width, "the width is negative, or far too large");
    REQUIRE(!__builtin_mul_overflow(rounded, height, &size), cudaErrorMemoryAllocation,
            "%zu rows of %zu bytes are too many", height, width);
    *pitch = size ? rounded : 0;
    return allocate_for(pointer, MEMORY_GLOBAL, size, 0);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    API_CALL;
    NEED(pointer);
    size_t rows = 0;
    REQUIRE(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation,
            "%zu slices of %zu rows are too many", extent.depth, extent.height);
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    API_CALL;
    REQUIRE(runtime.device->major >= 3, cudaErrorNotSupported, "the %s has no managed memory",
            runtime.device->name);
    VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost,
          "the flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    return allocate_for(pointer, MEMORY_MANAGED, size, flags);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    API_CALL;
    if (size)
        KNOWN_FLAGS(flags,
                    cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    return allocate_for(pointer, MEMORY_PINNED, size, flags & cudaHostAllocWriteCombined);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    API_QUERY;
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaFree(void *pointer) {
    API_CALL;
    return release(pointer, __func__);
}

cudaError_t cudaFreeHost(void *pointer) {
    API_CALL;
    return release(pointer, __func__);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    NEED(pointer);
    VALID(size && (uintptr_t)pointer + size > size, "it cannot register %zu bytes", size);
    KNOWN_FLAGS(flags, cudaHostRegisterPortable | cudaHostRegisterMapped |
                           cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
    VALID(!memory_nearest(runtime.memory, (uintptr_t)pointer), "the memory comes from CUDA");
    VALID(os_is_mapped(pointer, size, !(flags & cudaHostRegisterReadOnly)),
          "the program does not own all of the memory, or cannot write to it");
    Allocation *allocation = memory_register(runtime.memory, pointer, size);
    REQUIRE(allocation, cudaErrorHostMemoryAlreadyRegistered, "some of it is registered already");
    allocation->flags = flags;
    adopt(allocation);
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer) {
    API_CALL;
    NEED(pointer);
    REQUIRE(memory_find(runtime.memory, (uintptr_t)pointer), cudaErrorHostMemoryNotRegistered,
            "the memory is not registered");
    return release(pointer, __func__);
}

static cudaError_t find_pinned(const void *pointer, const Allocation **allocation) {
    *allocation = memory_find(runtime.memory, (uintptr_t)pointer);
    VALID(*allocation && !(*allocation)->freed && host_can_reach(*allocation),
          "the pointer is not to pinned memory");
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **onDevice, void *pointer, unsigned flags) {
    API_CALL;
    NEED(onDevice);
    KNOWN_FLAGS(flags, 0);
    const Allocation *allocation = NULL;
    TRY(find_pinned(pointer, &allocation));
    *onDevice = pointer;
    return cudaSuccess;
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer) {
    API_CALL;
    NEED(flags);
    const Allocation *allocation = NULL;
    TRY(find_pinned(pointer, &allocation));
    *flags = allocation->flags | cudaHostAllocMapped;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    API_CALL;
    if (available)
        *available = free_bytes();
    if (total)
        *total = runtime.device->global_bytes;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
    API_CALL;
    NEED(attributes);
    const Allocation *allocation = memory_find(runtime.memory, (uintptr_t)pointer);
    void *address = (void *)pointer;
    *attributes = (struct cudaPointerAttributes){.devicePointer = address, .hostPointer = address};
    if (!allocation || allocation->freed || allocation->kind == MEMORY_HEAP) {
        attributes->device = cudaInvalidDeviceId;
        attributes->devicePointer = NULL;
    } else if (!host_can_reach(allocation)) {
        attributes->type = cudaMemoryTypeDevice;
        attributes->hostPointer = NULL;
    } else {
        attributes->type =
            allocation->kind == MEMORY_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
    }
    return cudaSuccess;
}
