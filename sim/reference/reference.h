/*
 * The reference executor: one instruction, for one warp after another, lane by lane. What an
 * instruction does is written here and in sim/isa; how lanes part, wait and meet, in sim/exec.
 * Begin with execute.c.
 */
#ifndef SIM_REFERENCE_REFERENCE_H
#define SIM_REFERENCE_REFERENCE_H

#include "sim/machine/executor.h"

extern const Executor reference_executor;

#endif
