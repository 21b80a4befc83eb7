/* The directions in which IEEE 754 rounds. */
#ifndef SIM_MATHS_ROUNDING_H
#define SIM_MATHS_ROUNDING_H

typedef enum Rounding { ROUND_NEAREST, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

#endif
