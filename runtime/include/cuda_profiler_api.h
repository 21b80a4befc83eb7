/* Marks the part of a run that a profiler should measure. */
#ifndef CUSIM_PROFILER_API_H
#define CUSIM_PROFILER_API_H

#include "driver_types.h"

#ifdef __cplusplus
extern "C" {
#endif

CUSIM_API cudaError_t cudaProfilerStart(void);
CUSIM_API cudaError_t cudaProfilerStop(void);

#ifdef __cplusplus
}
#endif

#endif
