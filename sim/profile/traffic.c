/*
 * The caches. L1 behaves for all blocks as it did for the sampled ones. L2 starts empty and reads
 * each byte from DRAM once, unless the bytes are picked at random from more than it can hold.
 */
#include "sim/profile/model.h"

#include <math.h>
#include <stdlib.h>

typedef struct Extent {
    uint64_t low, high;
    size_t tally;
} Extent;

static int by_address(const void *first, const void *second) {
    const Extent *a = first, *b = second;
    return a->low != b->low ? (a->low > b->low) - (a->low < b->low)
                            : (a->tally > b->tally) - (a->tally < b->tally);
}

static const SitePlan *site_of(const Model *model, size_t tally) {
    return model->profile->plan->tallies.items[tally].site;
}

/* Until share_extent() has seen it, `dram_bytes` is what would move if there were no L2. */
static void leave_l1(const Model *model, const Tally *tally, RequestAction action,
                     Traffic *traffic) {
    const Traced *traced = &tally->traced;
    double sectors = (double)tally->cost.units * model->scale;
    bool cached = model->profile->plan->architecture->l1_bytes != 0;
    traffic->l1_cycles = traced->timed_sectors
                             ? sectors * traced->timed_cycles / (double)traced->timed_sectors
                             : fmax(traffic->requests, sectors / TAGS_PER_CYCLE);
    if (cached) {
        traffic->l2_sectors = sectors * ratio(traced->l2_sectors, traced->sectors, 1);
        traffic->l2_lines = sectors * ratio(traced->l2_lines, traced->sectors, 0.25);
    }
    traffic->dram_bytes = cached && action == ACTION_LOAD
                              ? sectors * ratio(traced->bursts, traced->sectors, 0.5) * BURST_BYTES
                              : sectors * SECTOR_BYTES;
    traffic->link_bytes = sectors * ratio(traced->host_sectors, traced->sectors, 0) * SECTOR_BYTES;
    if (traffic->link_bytes > 0)
        traffic->dram_bytes = 0;
}

/* The stacks of resident threads compete for L1. What does not fit, and all that is written, goes
 * on to L2. */
static void spill_stacks(const Model *model, const Tally *tally, Traffic *traffic) {
    const Profile *profile = model->profile;
    double stacks = (double)profile->launch->program->stack_bytes * profile->resident *
                    (double)dim3_volume(profile->launch->block);
    double missed = fmax(0, 1 - profile->plan->architecture->l1_bytes / fmax(stacks, 1));
    const Latencies *latencies = &profile->plan->architecture->latencies;
    bool stores = tally->worst.request.action != ACTION_LOAD;
    double sectors = (stores ? 1 : missed) * (double)tally->cost.units * model->scale;
    if (profile->device->l2_bytes) {
        traffic->l2_sectors = sectors;
        traffic->l2_lines = sectors / 4;
    } else {
        traffic->dram_bytes = sectors * SECTOR_BYTES;
    }
    traffic->latency = latencies->l1 + missed * (latencies->l2 - latencies->l1);
}

static Traffic first_level(const Model *model, size_t index) {
    const Architecture *architecture = model->profile->plan->architecture;
    const Tally *tally = &model->profile->counts.tallies[index];
    const SitePlan *site = site_of(model, index);
    Traffic traffic = {.requests = (double)tally->cost.requests * model->scale,
                       .latency = architecture->latencies.shared};
    Space space = model->profile->plan->tallies.items[index].space;
    if (space == SPACE_GLOBAL) {
        leave_l1(model, tally, site->action, &traffic);
        return traffic;
    }
    const Plan *plan = model->profile->plan;
    if (plan->work[site->instruction - plan->program->code.items].instructions == 0)
        return (Traffic){0}; /* a constant at a fixed address is an operand */
    traffic.l1_cycles =
        model->scale * request_cycles(architecture, &tally->worst.request, &tally->cost);
    if (site->action == ACTION_SPIN)
        traffic.latency =
            ratio(tally->cost.requests + tally->cost.retries, tally->cost.requests, 1) *
            (2 * architecture->latencies.shared + architecture->latencies.branch);
    if (space == SPACE_LOCAL)
        spill_stacks(model, tally, &traffic);
    return traffic;
}

/* Blocks that start together all wait for DRAM, whichever of them asked first. */
static void find_latency(const Model *model, size_t index, double from_dram) {
    from_dram = fmax(from_dram, 1 / waves_of(model->profile));
    const Latencies *latencies = &model->profile->plan->architecture->latencies;
    const Traced *traced = &model->profile->counts.tallies[index].traced;
    Traffic *traffic = &model->traffic[index];
    double beyond_l1 = traffic->link_bytes > 0
                           ? LINK_NANOSECONDS * cycles_per_nanosecond(model->profile->device)
                           : latencies->l2 + from_dram * (latencies->dram - latencies->l2);
    traffic->latency = latencies->l1;
    traffic->missing = ratio(traced->missed_accesses, traced->accesses, 1);
    traffic->miss_latency = beyond_l1 - latencies->l1;
}

/* These accesses, all loads or all writes, are spread over `bytes` adjacent bytes. */
static void share_extent(Model *model, const Extent *extents, size_t count, double bytes) {
    double uncached = 0, asked = 0, needed = 0, passed = 0;
    for (size_t i = 0; i < count; i++) {
        const Cost *cost = &model->profile->counts.tallies[extents[i].tally].cost;
        uncached += model->traffic[extents[i].tally].dram_bytes;
        passed += model->traffic[extents[i].tally].l2_sectors;
        asked += (double)cost->bytes * model->scale;
        needed += (double)cost->ideal * model->scale;
    }
    double l2_bytes = model->profile->device->l2_bytes;
    double first_time = l2_bytes > 0 && uncached > bytes ? bytes / uncached : 1;
    for (size_t i = 0; i < count; i++) {
        Traffic *traffic = &model->traffic[extents[i].tally];
        const Request *sample = &model->profile->counts.tallies[extents[i].tally].worst.request;
        bool random = bytes > l2_bytes && !request_spacing(sample).regular;
        double evicted = random ? fmax(0, 1 - l2_bytes / bytes) : 0;
        double from_dram = first_time + (1 - first_time) * evicted;
        traffic->dram_bytes *= from_dram;
        if (sample->action != ACTION_LOAD && l2_bytes > 0 && asked < fmin(uncached, bytes) * 0.9)
            traffic->dram_bytes *= 2; /* a sector that is written in part must first be read */
        find_latency(model, extents[i].tally, from_dram);
        traffic->density = asked / bytes;
        traffic->reuse = passed > 0 ? needed / passed : 1;
    }
}

static void share_extents(Model *model, bool loads) {
    const Profile *profile = model->profile;
    VECTOR(Extent) extents = {0};
    for (size_t t = 0; t < profile->plan->tallies.count; t++) {
        const Tally *tally = &profile->counts.tallies[t];
        if (tally->high && (site_of(model, t)->action == ACTION_LOAD) == loads)
            PUSH(extents, (Extent){tally->low, tally->high, t});
    }
    if (extents.count)
        qsort(extents.items, extents.count, sizeof(Extent), by_address);
    for (size_t first = 0, end = 0; first < extents.count; first = end) {
        uint64_t low = extents.items[first].low, high = low + 1;
        for (; end < extents.count && extents.items[end].low < high; end++)
            high = extents.items[end].high > high ? extents.items[end].high : high;
        share_extent(model, extents.items + first, end - first,
                     (double)round_up(high - low, BURST_BYTES));
    }
    free(extents.items);
}

/* What is written stays in L2 until other bytes push it out. */
static void keep_writes_in_l2(Model *model) {
    size_t count = model->profile->plan->tallies.count;
    double moved = 1;
    for (size_t t = 0; t < count; t++)
        moved += model->traffic[t].dram_bytes;
    for (size_t t = 0; t < count; t++)
        if (site_of(model, t)->action != ACTION_LOAD)
            model->traffic[t].dram_bytes *= fmax(0, 1 - model->profile->device->l2_bytes / moved);
}

void model_traffic(Model *model) {
    const Profile *profile = model->profile;
    model->traffic = allocate(profile->plan->tallies.count, sizeof(Traffic));
    for (size_t t = 0; t < profile->plan->tallies.count; t++)
        if (profile->counts.tallies[t].cost.requests)
            model->traffic[t] = first_level(model, t);
    share_extents(model, true);
    share_extents(model, false);
    keep_writes_in_l2(model);
}

double l2_cycles(const Traffic *traffic, RequestAction action) {
    if (action == ACTION_LOAD)
        return fmax(traffic->l2_sectors / L2_READ_SECTORS, traffic->l2_lines / L2_READ_LINES);
    if (is_atomic(action))
        return traffic->l2_sectors / L2_ATOMIC_SECTORS;
    return fmax(traffic->l2_sectors / L2_WRITE_SECTORS, traffic->l2_lines / L2_WRITE_LINES);
}
