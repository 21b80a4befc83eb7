#include "sim/gpu/gpu.h"

#include "sim/check/shadow.h"
#include "sim/gpu/problems.h"
#include "sim/profile/profile.h"

#include <stdlib.h>

struct Gpu {
    Machine *machine;
    const Options *options;
    Record *record;
    Profiler *profiler;
};

Gpu *gpu_create(Machine *machine, const Options *options, Record *record) {
    Gpu *gpu = allocate(1, sizeof *gpu);
    *gpu = (Gpu){machine, options, record, profiler_create(machine->device)};
    return gpu;
}

void gpu_destroy(Gpu *gpu) {
    profiler_destroy(gpu->profiler);
    free(gpu);
}

Flavour gpu_flavour(const Gpu *gpu) {
    return gpu->options->check_all && !gpu->options->profile ? FLAVOUR_CHECKED : FLAVOUR_OPTIMISED;
}

bool gpu_launch(Gpu *gpu, const GpuLaunch *request, GpuOutcome *outcome, Error *error) {
    const Options *options = gpu->options;
    Launch launch = request->launch;
    *outcome = (GpuOutcome){0};
    launch.program =
        machine_kernel(gpu->machine, request->unit, request->kernel, gpu_flavour(gpu), error);
    if (!launch.program)
        return false;
    launch.jobs = options->jobs;
    launch.seed = options->seed;
    launch.checked = options->check_bounds;
    launch.strict = options->strict;
    launch.max_instructions = options->max_instructions;
    Profile *profile = NULL;
    if (options->profile || request->wants_duration) {
        profile = profile_begin(gpu->profiler, &launch,
                                options->profile ? PROFILE_FULL : PROFILE_TIME_ONLY);
        launch.observers[0] = profile_observer(profile);
    }
    LaunchResult result = {0};
    launch_run(gpu->machine, &launch, &result);
    report_problems(&(Scene){gpu->record, &launch, request->launched_at}, &result);
    if (profile) {
        outcome->nanoseconds = profile_nanoseconds(profile, &result);
        if (options->profile)
            record_update_launch(gpu->record, request->record_index,
                                 profile_fields(profile, &result));
        profile_free(profile);
    }
    outcome->failed = result.failure != NULL;
    if (result.failure)
        outcome->failure = result.failure->kind;
    outcome->output = result.output;
    outcome->output_bytes = result.output_bytes;
    outcome->assertions = result.assertions;
    result.output = result.assertions = NULL;
    launch_result_free(&result);
    return true;
}

void gpu_outcome_free(GpuOutcome *outcome) {
    free(outcome->output);
    free(outcome->assertions);
    EACH(footprint, outcome->footprints) {
        free(footprint->reads.items);
        free(footprint->writes.items);
        free(footprint->atomics.items);
    }
    free(outcome->footprints.items);
    *outcome = (GpuOutcome){0};
}

void gpu_note_write(Gpu *gpu, Allocation *to, uint64_t to_offset, const Allocation *from,
                    uint64_t from_offset, uint64_t size) {
    if (gpu->options->check_all)
        shadow_copy(to, to_offset, from, from_offset, size);
}
