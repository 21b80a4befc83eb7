/* The 32 threads that share an instruction. A set of them is a word with a bit for each lane. */
#ifndef SIM_ISA_WARP_H
#define SIM_ISA_WARP_H

#include <stdint.h>

enum { WARP_LANES = 32 };

#define FULL_WARP 0xffffffffU

/* Loops with `bit` at the position of each set bit, lowest first. */
#define EACH_BIT(bit, bits)                                                                        \
    for (uint32_t bit##_rest = (bits), bit = 0;                                                    \
         bit##_rest && (bit = (uint32_t)__builtin_ctz(bit##_rest), true);                          \
         bit##_rest &= bit##_rest - 1)

#endif
