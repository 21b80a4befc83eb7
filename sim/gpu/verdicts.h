/* Puts what the checker found into words. */
#ifndef SIM_GPU_VERDICTS_H
#define SIM_GPU_VERDICTS_H

#include "sim/check/verdict.h"
#include "sim/gpu/wording.h"

void report_verdict(const Scene *scene, const Verdict *verdict);

#endif
