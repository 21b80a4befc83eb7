#include "sim/profile/fields.h"

#include <stdlib.h>
#include <uthash.h>

/* Enough samples to average over, and few enough to cost little beside the blocks themselves. */
enum { BLOCKS_PER_SAMPLE = 32, MIN_SAMPLES = 3, MAX_SAMPLES = 32 };

typedef struct Planned {
    const Program *program;
    Plan *plan;
    UT_hash_handle hh;
} Planned;

struct Profiler {
    const Device *device;
    Planned *plans;
};

Profiler *profiler_create(const Device *device) {
    Profiler *profiler = allocate(1, sizeof *profiler);
    profiler->device = device;
    return profiler;
}

void profiler_destroy(Profiler *profiler) {
    Planned *planned = profiler->plans;
    HASH_CLEAR(hh, profiler->plans);
    while (planned) {
        Planned *next = planned->hh.next;
        plan_free(planned->plan);
        free(planned);
        planned = next;
    }
    free(profiler);
}

static const Plan *plan_for(Profiler *profiler, const Program *program) {
    Planned *planned = NULL;
    HASH_FIND_PTR(profiler->plans, &program, planned);
    if (!planned) {
        planned = allocate(1, sizeof *planned);
        planned->program = program;
        planned->plan = plan_create(architecture_of(profiler->device), program);
        HASH_ADD_PTR(profiler->plans, program, planned);
    }
    return planned->plan;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
    value = value > most ? most : value;
    return value < least ? least : value;
}

Profile *profile_begin(Profiler *profiler, const Launch *launch, ProfileDepth depth) {
    const Device *device = profiler->device;
    const Program *program = launch->program;
    Occupancy occupancy =
        device_occupancy(device, (unsigned)dim3_volume(launch->block), program->register_estimate,
                         (size_t)program->static_shared_bytes + launch->dynamic_shared_bytes);
    uint64_t blocks = dim3_volume(launch->grid);
    uint64_t samples = clamp(blocks / BLOCKS_PER_SAMPLE, MIN_SAMPLES, MAX_SAMPLES);
    uint64_t rounds = (blocks + device->multiprocessors - 1) / device->multiprocessors;
    const Plan *plan = plan_for(profiler, program);
    Profile *profile = allocate(1, sizeof *profile);
    *profile = (Profile){.device = device,
                         .launch = launch,
                         .plan = plan,
                         .depth = depth,
                         .occupancy = occupancy,
                         .resident = (unsigned)clamp(rounds, 1, occupancy.blocks),
                         .stratum = (blocks + samples - 1) / samples,
                         .counts = counts_create(plan)};
    return profile;
}

double profile_nanoseconds(Profile *profile, const LaunchResult *result) {
    Model model = model_create(profile, result);
    model_free(&model);
    return model.nanoseconds;
}

json_t *profile_fields(Profile *profile, const LaunchResult *result) {
    Model model = model_create(profile, result);
    json_t *fields = launch_fields(&model);
    model_free(&model);
    return fields;
}

void profile_free(Profile *profile) {
    counts_free(&profile->counts);
    free(profile);
}
