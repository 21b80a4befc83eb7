#include "runtime/memory/residency.h"

#include "runtime/kernels/modules.h"
#include "runtime/queue/events.h"
#include "runtime/queue/timeline.h"
#include "runtime/races/watch.h"

/* The driver moves pages in groups of at least this size. */
enum { PAGE_BYTES = 64 * 1024 };

/* Nanoseconds beyond the copy itself. It is an assumption, not a measurement. */
#define FAULT_COST 6000.0

/* A page that nothing has touched is on neither side, and a read-mostly one may be on both. */
typedef enum Side { HOST, DEVICE, SIDES } Side;

typedef struct Page {
    bool held[SIDES], accessed_by[SIDES];
    bool read_mostly;
    int8_t preferred, last_prefetch; /* as the API names devices */
    uint32_t returns;                /* from the device to the host */
} Page;

typedef struct Residency {
    uint64_t faults[SIDES], bytes_to[SIDES], bytes_prefetched;
    uint32_t round_trips;
    size_t count, held[SIDES];
    Page pages[];
} Residency;

/* What one step of migration adds up to. */
typedef struct Traffic {
    uint64_t faults, bytes;
} Traffic;

static size_t allocations;
static size_t pages_on_device, pages_not_on_host;

static void set_held(Residency *residency, Page *page, Side side, bool held) {
    size_t change = (size_t)held - (size_t)page->held[side];
    page->held[side] = held;
    residency->held[side] += change;
    if (side == HOST)
        pages_not_on_host -= change;
    else
        pages_on_device += change;
}

void residency_add(Allocation *allocation) {
    if (allocation->residency)
        return;
    size_t count = round_up(allocation->size, PAGE_BYTES) / PAGE_BYTES;
    Residency *residency = allocate(1, sizeof *residency + count * sizeof(Page));
    residency->count = count;
    pages_not_on_host += count;
    allocations++;
    /* Where the host's first touch would go unseen, it is assumed. */
    bool sees_first_touch = runtime.options.profile && modules_watch_host();
    for (Page *page = residency->pages; page < residency->pages + count; page++) {
        page->preferred = page->last_prefetch = cudaInvalidDeviceId;
        set_held(residency, page, HOST, !sees_first_touch);
    }
    allocation->residency = residency;
}

static void report(const Allocation *allocation) {
    const Residency *residency = allocation->residency;
    char *name = allocation->name ? readable_name(allocation->name) : NULL;
    record_append(runtime.record, "managed",
                  json_pack("{so* sI sI sI sI sI sI sI sI}", "name", json_text(name), "bytes",
                            (json_int_t)allocation->size, "device_faults",
                            (json_int_t)residency->faults[DEVICE], "host_faults",
                            (json_int_t)residency->faults[HOST], "bytes_to_device",
                            (json_int_t)residency->bytes_to[DEVICE], "bytes_to_host",
                            (json_int_t)residency->bytes_to[HOST], "bytes_prefetched",
                            (json_int_t)residency->bytes_prefetched, "round_trips",
                            (json_int_t)residency->round_trips, "host_address",
                            (json_int_t)(uintptr_t)allocation->allocated_at));
    free(name);
}

void residency_remove(Allocation *allocation) {
    Residency *residency = allocation->residency;
    if (!residency)
        return;
    if (runtime.options.profile)
        report(allocation);
    pages_not_on_host -= residency->count - residency->held[HOST];
    pages_on_device -= residency->held[DEVICE];
    allocations--;
    free(residency);
    allocation->residency = NULL;
}

void residency_report_all(void) {
    const Allocation *allocation = NULL;
    if (!runtime.options.profile || !allocations)
        return;
    for (uint64_t serial = 1; (allocation = memory_by_serial(runtime.memory, serial)); serial++)
        if (allocation->residency)
            report(allocation);
}

bool residency_wants_footprints(void) {
    return runtime.options.profile && allocations;
}

/* Watching slows the host down, so it is done only if someone will ask what the faults cost. */
bool residency_host_may_fault(void) {
    return pages_on_device + pages_not_on_host > 0 &&
           (runtime.options.profile || events_are_timing());
}

/* Moving pages. */

typedef enum Cause { BY_READ, BY_WRITE, BY_PREFETCH } Cause;

/* A page that is mapped for one side and wanted on the other is reached over the link instead. */
static bool stays_put(const Page *page, Side side) {
    return page->accessed_by[side] || (side == DEVICE && page->preferred == cudaCpuDeviceId);
}

static void bring_page(Allocation *allocation, size_t index, Side side, Cause cause,
                       Traffic *traffic) {
    Residency *residency = allocation->residency;
    Page *page = &residency->pages[index];
    Side other = side == HOST ? DEVICE : HOST;
    if (!page->held[side]) {
        if (cause != BY_PREFETCH && page->held[other] && stays_put(page, side))
            return;
        uint64_t rest = allocation->size - index * PAGE_BYTES;
        uint64_t bytes = !page->held[other] ? 0 : rest < PAGE_BYTES ? rest : PAGE_BYTES;
        /* The host's first touch is an ordinary page fault, which any allocation has. */
        bool faults = cause != BY_PREFETCH && (bytes || side == DEVICE);
        traffic->faults += faults;
        traffic->bytes += bytes;
        residency->faults[side] += faults;
        residency->bytes_to[side] += bytes;
        residency->bytes_prefetched += cause == BY_PREFETCH ? bytes : 0;
        if (side == HOST && bytes && ++page->returns > residency->round_trips)
            residency->round_trips = page->returns;
        set_held(residency, page, side, true);
    }
    if (cause == BY_WRITE || !page->read_mostly)
        set_held(residency, page, other, false);
}

static void bring(Allocation *allocation, uint64_t offset, uint64_t size, Side side, Cause cause,
                  Traffic *traffic) {
    const Residency *residency = allocation->residency;
    if (residency->held[side] == residency->count && !residency->held[!side])
        return;
    for (size_t index = offset / PAGE_BYTES; index * PAGE_BYTES < offset + size; index++)
        bring_page(allocation, index, side, cause, traffic);
}

static double duration_of(Traffic traffic) {
    return FAULT_COST * (double)traffic.faults +
           (double)traffic.bytes / runtime.device->pinned_bytes_per_ns;
}

static void charge(Task *task, Side side, Traffic traffic) {
    if (traffic.faults || traffic.bytes)
        timeline_migration(task, side == DEVICE ? HOST_TO_DEVICE : DEVICE_TO_HOST,
                           duration_of(traffic));
}

static void bring_footprint(const Footprint *footprint, Traffic *traffic) {
    Allocation *allocation = footprint->allocation;
    if (allocation->kind != MEMORY_MANAGED || allocation->freed)
        return;
    residency_add(allocation); /* a variable that the host has not named yet */
    EACH(span, footprint->reads)
        bring(allocation, span->offset, span->size, DEVICE, BY_READ, traffic);
    EACH(span, footprint->writes)
        bring(allocation, span->offset, span->size, DEVICE, BY_WRITE, traffic);
    EACH(span, footprint->atomics)
        bring(allocation, span->offset, span->size, DEVICE, BY_WRITE, traffic);
}

static void bring_arguments(const Work *work, Traffic *traffic) {
    for (size_t at = 0; at + sizeof(uint64_t) <= work->data_bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)work->data + at, sizeof word);
        Allocation *allocation = memory_find(runtime.memory, word);
        if (allocation && allocation->residency)
            bring(allocation, 0, allocation->size, DEVICE, BY_READ, traffic);
    }
}

void residency_kernel(Task *task, const GpuOutcome *outcome) {
    Traffic traffic = {0};
    if (runtime.options.profile) {
        EACH(footprint, outcome->footprints)
            bring_footprint(footprint, &traffic);
    } else if (allocations) {
        bring_arguments(&task->work, &traffic);
    }
    charge(task, DEVICE, traffic);
}

void residency_device(Task *task, Allocation *allocation, const Span *span, bool writes) {
    Traffic traffic = {0};
    if (allocation->residency)
        bring(allocation, span->offset, span->size, DEVICE, writes ? BY_WRITE : BY_READ, &traffic);
    charge(task, DEVICE, traffic);
}

void residency_host(const HostAccess *access, Interval *alike) {
    Allocation *allocation = access->allocation;
    const Residency *residency = allocation->residency;
    if (!residency || (residency->held[HOST] == residency->count && !residency->held[DEVICE]))
        return;
    Interval moved = {0, allocation->size};
    if (runtime.options.profile) {
        moved.offset = access->offset / PAGE_BYTES * PAGE_BYTES;
        moved.end = round_up(access->offset + access->size, PAGE_BYTES);
        interval_narrow(alike, moved.offset, moved.end);
    }
    Traffic traffic = {0};
    bring(allocation, moved.offset, moved.end - moved.offset, HOST,
          access->writes ? BY_WRITE : BY_READ, &traffic);
    timeline_host_spends(duration_of(traffic));
    if (!residency_host_may_fault())
        watch_refresh();
}

/* The API. */

typedef struct PageRange {
    Allocation *allocation;
    uint64_t offset;
    Page *first, *end;
} PageRange;

static cudaError_t find_pages(const void *pointer, size_t size, PageRange *range) {
    Allocation *allocation = memory_find(runtime.memory, (uintptr_t)pointer);
    VALID(allocation && allocation->kind == MEMORY_MANAGED && !allocation->freed,
          "the pointer is not to managed memory");
    uint64_t offset = (uintptr_t)pointer - allocation->address;
    VALID(size && size <= allocation->size - offset, "%zu bytes from byte %zu on are no part of %s",
          size, (size_t)offset, describe_allocation(allocation).text);
    residency_add(allocation);
    Page *pages = ((Residency *)allocation->residency)->pages;
    *range = (PageRange){allocation, offset, pages + offset / PAGE_BYTES,
                         pages + round_up(offset + size, PAGE_BYTES) / PAGE_BYTES};
    return cudaSuccess;
}

static cudaError_t find_side(struct cudaMemLocation location, Side *side) {
    VALID(location.type >= cudaMemLocationTypeDevice &&
              location.type <= cudaMemLocationTypeHostNumaCurrent,
          "the location is neither the host nor a device");
    *side = location.type == cudaMemLocationTypeDevice ? DEVICE : HOST;
    KNOWN_DEVICE(*side == DEVICE ? location.id : 0);
    return cudaSuccess;
}

static int8_t device_of(Side side) {
    return side == DEVICE ? 0 : cudaCpuDeviceId;
}

static void run_prefetch(Task *task) {
    const Work *work = &task->work;
    Side side = work->range.to_device ? DEVICE : HOST;
    Traffic traffic = {0};
    if (work->range.allocation->residency)
        bring(work->range.allocation, work->range.offset, work->range.size, side, BY_PREFETCH,
              &traffic);
    charge(task, side, traffic);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
    API_CALL;
    KNOWN_FLAGS(flags, 0);
    PageRange range;
    Side side = HOST;
    TRY(find_side(location, &side));
    TRY(find_pages(pointer, size, &range));
    for (Page *page = range.first; page < range.end; page++)
        page->last_prefetch = device_of(side);
    Work work = {.kind = WORK_PREFETCH,
                 .name = __func__,
                 .run = run_prefetch,
                 .range = {range.allocation, range.offset, size, side == DEVICE}};
    return queue_submit_to(stream, &work);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location) {
    API_CALL;
    VALID(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy,
          "%d is no cudaMemoryAdvise", advice);
    PageRange range;
    Side side = HOST;
    TRY(find_pages(pointer, size, &range));
    if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy)
        TRY(find_side(location, &side));
    for (Page *page = range.first; page < range.end; page++) {
        if (advice <= cudaMemAdviseUnsetReadMostly)
            page->read_mostly = advice == cudaMemAdviseSetReadMostly;
        else if (advice == cudaMemAdviseSetPreferredLocation)
            page->preferred = device_of(side);
        else if (advice == cudaMemAdviseUnsetPreferredLocation)
            page->preferred = cudaInvalidDeviceId;
        else
            page->accessed_by[side] = advice == cudaMemAdviseSetAccessedBy;
    }
    return cudaSuccess;
}

/* What holds for every page of the range. */
static Page common_to(const PageRange *range) {
    Page common = *range->first;
    for (const Page *page = range->first; page < range->end; page++) {
        common.read_mostly &= page->read_mostly;
        common.accessed_by[HOST] &= page->accessed_by[HOST];
        common.accessed_by[DEVICE] &= page->accessed_by[DEVICE];
        if (common.preferred != page->preferred)
            common.preferred = cudaInvalidDeviceId;
        if (common.last_prefetch != page->last_prefetch)
            common.last_prefetch = cudaInvalidDeviceId;
    }
    return common;
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t valueSize,
                                     enum cudaMemRangeAttribute attribute, const void *pointer,
                                     size_t size) {
    API_CALL;
    NEED(value);
    VALID(valueSize && valueSize % sizeof(int) == 0, "the answer is made of ints");
    PageRange range;
    TRY(find_pages(pointer, size, &range));
    Page common = common_to(&range);
    int *answer = value, *end = answer + valueSize / sizeof(int);
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
        *answer = common.read_mostly;
        return cudaSuccess;
    case cudaMemRangeAttributePreferredLocation:
        *answer = (int)common.preferred;
        return cudaSuccess;
    case cudaMemRangeAttributeLastPrefetchLocation:
        *answer = (int)common.last_prefetch;
        return cudaSuccess;
    case cudaMemRangeAttributeAccessedBy:
        for (Side side = 0; side < SIDES; side++)
            if (common.accessed_by[side] && answer < end)
                *answer++ = (int)device_of(side);
        while (answer < end)
            *answer++ = cudaInvalidDeviceId;
        return cudaSuccess;
    }
    return refuse(cudaErrorInvalidValue, "a range has no attribute %d", attribute);
}

/* Host and device may use managed memory at the same time, so attaching it changes nothing. */
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags) {
    API_CALL;
    Stream *found = NULL;
    PageRange range;
    TRY(stream_find(stream, &found));
    TRY(find_pages(pointer, size ? size : 1, &range));
    VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
              (flags == cudaMemAttachSingle && found->id),
          "it needs cudaMemAttachGlobal, cudaMemAttachHost, or cudaMemAttachSingle and a stream");
    return cudaSuccess;
}
