/* Turns the trails that a launch left in the journal into its Footprints. */
#ifndef SIM_GPU_FOOTPRINTS_H
#define SIM_GPU_FOOTPRINTS_H

#include "sim/check/journal/journal.h"
#include "sim/gpu/gpu.h"

/* They come in the order of allocation. */
void collect_footprints(Journal *journal, const Program *program, GpuOutcome *outcome);

#endif
