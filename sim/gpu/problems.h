/* Puts the engine's Problems into words. */
#ifndef SIM_GPU_PROBLEMS_H
#define SIM_GPU_PROBLEMS_H

#include "sim/gpu/wording.h"

void report_problems(const Scene *scene, const LaunchResult *result);

#endif
