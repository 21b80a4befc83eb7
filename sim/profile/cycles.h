/* How far an instruction advances the clock() of a warp that waits for each result. */
#ifndef SIM_PROFILE_CYCLES_H
#define SIM_PROFILE_CYCLES_H

#include "sim/exec/observer.h"

/* What the instruction takes whatever its addresses. */
unsigned instruction_cycles(const Device *device, const Instruction *instruction);

/* What an access takes on top of that, in one warp: its space's latency, and its conflicts. */
unsigned access_cycles(const Device *device, const Access *access, unsigned warp);

#endif
