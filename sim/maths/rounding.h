/* The directions in which IEEE 754 rounds. */
#ifndef SIM_MATHS_ROUNDING_H
#define SIM_MATHS_ROUNDING_H

#include <fenv.h>

typedef enum Rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

/* Makes the calling thread's own arithmetic round that way. */
static inline void host_round(Rounding rounding) {
    static const int modes[] = {[ROUND_NEAREST] = FE_TONEAREST,
                                [ROUND_TO_ZERO] = FE_TOWARDZERO,
                                [ROUND_DOWN] = FE_DOWNWARD,
                                [ROUND_UP] = FE_UPWARD};
    fesetround(modes[rounding]);
}

#endif
