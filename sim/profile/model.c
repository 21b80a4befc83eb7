#include "sim/profile/model.h"

#include <math.h>
#include <stdlib.h>

static const char *const labels[] = {
#define BOUND(id, label) label,
#include "sim/profile/bounds.def"
};

const char *bound_label(Bound bound) {
    return labels[bound];
}

double rounds_of(const Profile *profile) {
    return ceil((double)dim3_volume(profile->launch->grid) / profile->device->multiprocessors);
}

double waves_of(const Profile *profile) {
    return ceil(rounds_of(profile) / profile->resident);
}

/* The engine counts every block's instructions, which says how typical the sampled ones were. */
static double scale_of(const Profile *profile, const LaunchResult *result) {
    const Program *program = profile->plan->program;
    uint64_t counted = 0;
    for (size_t b = 0; b < program->basic_blocks.count; b++)
        counted += profile->counts.visits[b].warps * program->basic_blocks.items[b].count;
    return profile->depth == PROFILE_FULL ? 1 : ratio(result->warp_instructions, counted, 1);
}

/* The heaviest block's work, over the average block's. */
static double imbalance(const Model *model) {
    const Counts *counts = &model->profile->counts;
    double blocks = (double)dim3_volume(model->profile->launch->grid);
    return ratio(counts->heaviest, counts->weight, 1) * blocks / model->scale;
}

static void add_arithmetic(Model *model, double share) {
    const Plan *plan = model->profile->plan;
    const Widths *widths = &plan->architecture->widths;
    EACH(instruction, plan->program->code) {
        const MachineWork *work = &plan->work[instruction - plan->program->code.items];
        double warps = (double)issuing_warps(model->profile, instruction) * model->scale * share;
        model->cycles[BOUND_ISSUE] += warps * WARP_LANES * work->instructions / widths->issue;
        model->cycles[BOUND_FP32] += warps * WARP_LANES * work->fp32 / widths->fp32;
        model->cycles[BOUND_FP64] += warps * WARP_LANES * work->fp64 / widths->fp64;
        model->cycles[BOUND_SPECIAL] += warps * WARP_LANES * work->special / widths->special;
        model->cycles[BOUND_L1] += warps * work->wavefronts * plan->architecture->wavefront_cycles;
    }
}

static double dram_cycles(const Device *device, const Traffic *traffic) {
    return traffic->dram_bytes / (DRAM_EFFICIENCY * device_memory_bytes_per_ns(device)) *
           cycles_per_nanosecond(device);
}

static double link_cycles(const Device *device, const Traffic *traffic) {
    return traffic->link_bytes / device->pinned_bytes_per_ns * cycles_per_nanosecond(device);
}

double busy_cycles(const Model *model, size_t tally) {
    const Device *device = model->profile->device;
    const Traffic *traffic = &model->traffic[tally];
    RequestAction action = model->profile->plan->tallies.items[tally].site->action;
    double beyond_l2 = dram_cycles(device, traffic) + link_cycles(device, traffic);
    return fmax(fmax(traffic->l1_cycles, l2_cycles(traffic, action)),
                beyond_l2 * device->multiprocessors);
}

static void add_memory(Model *model, double share) {
    const Device *device = model->profile->device;
    EACH(tally, model->profile->plan->tallies) {
        const Traffic *traffic = &model->traffic[tally - model->profile->plan->tallies.items];
        model->cycles[tally->space == SPACE_CONSTANT ? BOUND_CONSTANT : BOUND_L1] +=
            traffic->l1_cycles * share;
        double port = tally->site->action == ACTION_LOAD ? PORT_READ_SECTORS : PORT_WRITE_SECTORS;
        model->cycles[BOUND_L2] +=
            fmax(l2_cycles(traffic, tally->site->action) / device->multiprocessors,
                 traffic->l2_sectors / port * share);
        model->cycles[BOUND_DRAM] += dram_cycles(device, traffic);
        model->cycles[BOUND_LINK] += link_cycles(device, traffic);
    }
}

/* An address that only one of the sampled blocks used is taken to be that block's own. */
static double hottest(const Heat *heat, const Profile *profile, double scale) {
    uint64_t sampled = profile->counts.sampled_blocks;
    double own_scale = scale * ratio(sampled, dim3_volume(profile->launch->grid), 1), most = 0;
    for (size_t slot = 0; slot < HEAT_SLOTS; slot++)
        most = fmax(most, (double)heat[slot].visits * (heat[slot].blocks > 1 ? scale : own_scale));
    return most;
}

static double atomic_cycles(const Model *model) {
    const Profile *profile = model->profile;
    if (!profile->counts.heat)
        return 0;
    uint64_t all = 0, traced = 0;
    EACH(kind, profile->plan->tallies)
        if (kind->space == SPACE_GLOBAL && is_atomic(kind->site->action)) {
            const Tally *tally = &profile->counts.tallies[kind - profile->plan->tallies.items];
            all += tally->cost.units;
            traced += tally->traced.sectors;
        }
    double scale = model->scale * ratio(all, traced, 1);
    return fmax(ATOMIC_SECTOR_CYCLES * hottest(profile->counts.heat->units, profile, scale),
                ATOMIC_FLOAT_CYCLES * hottest(profile->counts.heat->sectors, profile, scale));
}

/* A block that is alone with its barriers has nothing else to do while it waits. */
static bool waits_idly(const Profile *profile) {
    const Program *program = profile->plan->program;
    for (size_t b = 0; profile->resident == 1 && b < program->basic_blocks.count; b++)
        if (terminator_of(program, b)->opcode == OP_BARRIER && profile->counts.visits[b].turns)
            return true;
    return false;
}

/* Parts that are nearly as busy as the busiest do not overlap with it perfectly. */
static double combined_cycles(const Model *model) {
    const double *cycles = model->cycles;
    double cubes = 0, in_series = cycles[BOUND_LAUNCH];
    for (Bound bound = 0; bound < BOUND_LAUNCH; bound++) {
        bool within_issue = bound == BOUND_FP32 && cycles[bound] <= cycles[BOUND_ISSUE];
        if (bound == BOUND_LATENCY && waits_idly(model->profile))
            in_series += cycles[bound];
        else if (!within_issue)
            cubes += cycles[bound] * cycles[bound] * cycles[bound];
    }
    return cbrt(cubes) + in_series;
}

Model model_create(const Profile *profile, const LaunchResult *result) {
    const Device *device = profile->device;
    Model model = {.profile = profile, .scale = scale_of(profile, result)};
    model_traffic(&model);

    double blocks = (double)dim3_volume(profile->launch->grid);
    double rounds = rounds_of(profile), waves = waves_of(profile);
    double excess =
        fmax(0, imbalance(&model) - 1);        /* the heaviest block may be the last to start */
    double share = (rounds + excess) / blocks; /* of the busiest multiprocessor */
    add_arithmetic(&model, share);
    add_memory(&model, share);
    model.cycles[BOUND_ATOMICS] = atomic_cycles(&model);
    model.cycles[BOUND_LATENCY] =
        fmax(model_block_latency(&model) * (waves + excess) + (waves - 1) * BLOCK_TURNOVER_CYCLES,
             (double)result->longest_warp_cycles);
    model.cycles[BOUND_BLOCKS] = (rounds - 1) * BLOCK_START_CYCLES;
    model.cycles[BOUND_LAUNCH] = LAUNCH_NANOSECONDS * cycles_per_nanosecond(device);

    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        model.bound = model.cycles[bound] > model.cycles[model.bound] ? bound : model.bound;
    model.nanoseconds = round(combined_cycles(&model) / cycles_per_nanosecond(device));
    return model;
}

void model_free(Model *model) {
    free(model->traffic);
}
