/* Counts what a launch would cost on a GPU, and models how long it would take. */
#ifndef SIM_PROFILE_H
#define SIM_PROFILE_H

#include "sim/exec/launch.h"

#include <jansson.h>

typedef enum ProfileDepth {
    PROFILE_TIME_ONLY, /* watches a sample of the blocks, for an estimate of the duration */
    PROFILE_FULL,
} ProfileDepth;

/* What is kept from launch to launch: the analysis of each Program, which must outlive it. */
typedef struct Profiler Profiler;

Profiler *profiler_create(const Device *device);
void profiler_destroy(Profiler *profiler);

typedef struct Profile Profile;

/* One for each call of launch_run(), with profile_observer() among its observers. */
Profile *profile_begin(Profiler *profiler, const Launch *launch, ProfileDepth depth);
Observer profile_observer(Profile *profile);

/* After the launch. The fields, "metrics" among them, go to recorder_update_launch(). */
double profile_nanoseconds(Profile *profile, const LaunchResult *result);
json_t *profile_fields(Profile *profile, const LaunchResult *result);
void profile_free(Profile *profile);

#endif
