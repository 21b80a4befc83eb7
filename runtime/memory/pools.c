/*
 * A pool keeps accounts but no memory: each allocation is a new one, so that a use after
 * cudaFreeAsync is seen.
 */
#include "runtime/memory/pools.h"

#include "runtime/libraries/graphs/capture.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/transfers.h"

#include <uthash.h>

enum { RESERVATION_BYTES = 32 << 20, MAX_QUEUED_BYTES = 256 << 20 };

struct CUmemPoolHandle_st {
    bool destroyed;
    size_t max_size; /* 0 is no limit */
    int may_reuse[cudaMemPoolReuseAllowInternalDependencies + 1];
    uint64_t threshold, used, most_used, reserved, most_reserved;
};

typedef struct Loan {
    const Allocation *allocation;
    cudaMemPool_t pool;
    UT_hash_handle hh;
} Loan;

static VECTOR(cudaMemPool_t) pools; /* the default one first */
static cudaMemPool_t chosen_pool;
static Loan *loans;
static uint64_t queued_bytes;

static cudaMemPool_t add_pool(void) {
    cudaMemPool_t pool = allocate(1, sizeof *pool);
    *pool = (struct CUmemPoolHandle_st){.may_reuse = {0, 1, 1, 1}};
    PUSH(pools, pool);
    return pool;
}

static cudaMemPool_t default_pool(void) {
    return pools.count ? pools.items[0] : add_pool();
}

static cudaMemPool_t current_pool(void) {
    return chosen_pool && !chosen_pool->destroyed ? chosen_pool : default_pool();
}

static cudaError_t check_pool(cudaMemPool_t pool) {
    EACH(known, pools)
        if (*known == pool && !pool->destroyed)
            return cudaSuccess;
    return refuse(cudaErrorInvalidValue, "the pool was never created, or has been destroyed");
}

static void trim(cudaMemPool_t pool, uint64_t keep) {
    uint64_t wanted = keep > pool->used ? keep : pool->used;
    if (wanted < pool->reserved)
        pool->reserved = round_up(wanted, RESERVATION_BYTES);
}

void pools_make_room(size_t size) {
    uint64_t used = memory_used(runtime.memory, MEMORY_GLOBAL);
    bool tight = runtime.options.max_memory || size > runtime.device->global_bytes - used;
    if (queued_bytes > (tight ? 0 : MAX_QUEUED_BYTES))
        queue_run_all();
}

static Loan *loan_of(const Allocation *allocation) {
    Loan *loan = NULL;
    HASH_FIND_PTR(loans, &allocation, loan);
    return loan;
}

bool pools_have_lent(const Allocation *allocation) {
    return loan_of(allocation);
}

/* Memory counts as returned once its free is issued. The pool shrinks when that has run. */
void pools_forget(const Allocation *allocation) {
    Loan *loan = loan_of(allocation);
    if (!loan)
        return;
    if (!(allocation->flags & FREE_IS_QUEUED))
        loan->pool->used -= allocation->size;
    trim(loan->pool, loan->pool->threshold);
    HASH_DEL(loans, loan);
    free(loan);
}

static void lend(cudaMemPool_t pool, const Allocation *allocation) {
    Loan *loan = allocate(1, sizeof *loan);
    *loan = (Loan){.allocation = allocation, .pool = pool};
    HASH_ADD_PTR(loans, allocation, loan);
    pool->used += allocation->size;
    if (pool->used > pool->most_used)
        pool->most_used = pool->used;
    if (pool->used > pool->reserved)
        pool->reserved = round_up(pool->used, RESERVATION_BYTES);
    if (pool->reserved > pool->most_reserved)
        pool->most_reserved = pool->reserved;
}

static cudaError_t check_stream(const Stream *stream) {
    capture_exclude_memory(stream);
    TRY(capture_admit(stream));
    return capture_refuse_unsafe();
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    API_CALL;
    NEED(pointer);
    Stream *found = NULL;
    TRY(stream_find(stream, &found));
    TRY(check_stream(found));
    TRY(check_pool(pool));
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    REQUIRE(!pool->max_size || size <= pool->max_size - pool->used, cudaErrorMemoryAllocation,
            "the pool may hold no more than %zu bytes", pool->max_size);
    Allocation *allocation = NULL;
    TRY(allocation_create(MEMORY_GLOBAL, size, &allocation));
    lend(pool, allocation);
    *pointer = (void *)(uintptr_t)allocation->address;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    API_QUERY;
    return cudaMallocFromPoolAsync(pointer, size, current_pool(), stream);
}

static void run_free(Task *task) {
    Allocation *allocation = task->work.range.allocation;
    queued_bytes -= allocation->size;
    if (allocation->freed)
        return;
    task_touch(task, allocation, 0, allocation->size, true);
    allocation_destroy(allocation, task->work.site);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    API_CALL;
    Stream *found = NULL;
    Allocation *allocation = NULL;
    TRY(stream_find(stream, &found));
    if (!pointer)
        return cudaSuccess;
    TRY(check_stream(found));
    TRY(allocation_to_free(pointer, "cudaFree", &allocation));
    if (pools_have_lent(allocation))
        loan_of(allocation)->pool->used -= allocation->size;
    allocation->flags |= FREE_IS_QUEUED;
    allocation->freed_at = call_site();
    queued_bytes += allocation->size;
    return queue_submit(found, &(Work){.kind = WORK_FREE,
                                       .name = __func__,
                                       .site = call_site(),
                                       .run = run_free,
                                       .range.allocation = allocation});
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    API_CALL;
    NEED(pool);
    KNOWN_DEVICE(device);
    *pool = default_pool();
    return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    API_CALL;
    NEED(pool);
    VALID(device == 0, "there is no device %d", device);
    *pool = current_pool();
    return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    API_CALL;
    VALID(device == 0, "there is no device %d", device);
    TRY(check_pool(pool));
    chosen_pool = pool;
    return cudaSuccess;
}

static cudaError_t check_location(const struct cudaMemLocation *location) {
    NEED(location);
    VALID(location->type >= cudaMemLocationTypeDevice &&
              location->type <= cudaMemLocationTypeHostNumaCurrent,
          "the location is neither the host nor a device");
    VALID(location->type != cudaMemLocationTypeDevice || location->id == 0, "there is no device %d",
          location->id);
    return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    NEED(pool);
    NEED(properties);
    VALID(properties->allocType == cudaMemAllocationTypePinned,
          "allocType must be cudaMemAllocationTypePinned");
    TRY(check_location(&properties->location));
    VALID(!(properties->handleTypes & (cudaMemHandleTypeWin32 | cudaMemHandleTypeWin32Kmt)),
          "that kind of handle is for Windows");
    for (size_t i = 0; i < sizeof properties->reserved; i++)
        VALID(!properties->reserved[i], "set the properties to zero before filling them in");
    REQUIRE(properties->location.type == cudaMemLocationTypeDevice, cudaErrorNotSupported,
            "cusim has pools only in device memory");
    REQUIRE(properties->handleTypes == cudaMemHandleTypeNone, cudaErrorNotSupported,
            "cusim cannot share a pool between processes");
    default_pool();
    *pool = add_pool();
    (*pool)->max_size = round_up(properties->maxSize, RESERVATION_BYTES);
    return cudaSuccess;
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    TRY(check_pool(pool));
    VALID(pool != default_pool(), "the default pool cannot be destroyed");
    pool->destroyed = true;
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t keep) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    TRY(check_pool(pool));
    trim(pool, keep);
    return cudaSuccess;
}

static cudaError_t find_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void **field,
                                  size_t *size) {
    TRY(check_pool(pool));
    VALID(attribute >= cudaMemPoolReuseFollowEventDependencies &&
              attribute <= cudaMemPoolAttrUsedMemHigh,
          "a pool has no attribute %d", attribute);
    uint64_t *amounts[] = {&pool->threshold, &pool->reserved, &pool->most_reserved, &pool->used,
                           &pool->most_used};
    bool is_amount = attribute >= cudaMemPoolAttrReleaseThreshold;
    *field = is_amount ? (void *)amounts[attribute - cudaMemPoolAttrReleaseThreshold]
                       : (void *)&pool->may_reuse[attribute];
    *size = is_amount ? sizeof(uint64_t) : sizeof(int);
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    NEED(value);
    void *field = NULL;
    size_t size = 0;
    TRY(find_attribute(pool, attribute, &field, &size));
    memcpy(value, field, size);
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    NEED(value);
    void *field = NULL;
    size_t size = 0;
    TRY(find_attribute(pool, attribute, &field, &size));
    VALID(field != &pool->used && field != &pool->reserved, "that attribute can only be read");
    uint64_t amount = 0;
    memcpy(&amount, value, size);
    VALID(!amount || (field != &pool->most_used && field != &pool->most_reserved),
          "a high-water mark can only be set to 0");
    if (field == &pool->most_used)
        pool->most_used = pool->used;
    else if (field == &pool->most_reserved)
        pool->most_reserved = pool->reserved;
    else if (field == &pool->threshold)
        pool->threshold = amount;
    else
        pool->may_reuse[attribute] = amount != 0;
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags, cudaMemPool_t pool,
                                 struct cudaMemLocation *location) {
    API_CALL;
    NEED(flags);
    TRY(check_pool(pool));
    TRY(check_location(location));
    *flags = location->type == cudaMemLocationTypeDevice ? cudaMemAccessFlagsProtReadWrite
                                                         : cudaMemAccessFlagsProtNone;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const struct cudaMemAccessDesc *accesses,
                                 size_t count) {
    API_CALL;
    TRY(check_pool(pool));
    VALID(accesses || !count, "the list is null");
    for (size_t i = 0; i < count; i++) {
        enum cudaMemAccessFlags flags = accesses[i].flags;
        REQUIRE(accesses[i].location.type == cudaMemLocationTypeDevice &&
                    flags != cudaMemAccessFlagsProtRead,
                cudaErrorNotSupported, "only a device has access, and never for reading alone");
        KNOWN_DEVICE(accesses[i].location.id);
        REQUIRE(flags, cudaErrorInvalidDevice, "a device cannot give up access to its own pool");
        VALID(flags == cudaMemAccessFlagsProtReadWrite, "%d is no cudaMemAccessFlags", flags);
    }
    return cudaSuccess;
}
