/* Integers of 128 bits, which PTX holds as two words. Each function is defined for every input. */
#ifndef SIM_MATHS_WIDE_H
#define SIM_MATHS_WIDE_H

#include <stdint.h>

typedef __uint128_t Wide;
typedef __int128_t SignedWide;

static inline Wide wide_u128(uint64_t low, uint64_t high) {
    return (Wide)high << 64 | low;
}

static inline SignedWide wide_s128(uint64_t low, uint64_t high) {
    return (SignedWide)wide_u128(low, high);
}

/* Dividing by zero gives all ones, as it does for narrower integers. */
static inline Wide wide_div_u128(Wide a, Wide b) {
    return b ? a / b : ~(Wide)0;
}

static inline Wide wide_rem_u128(Wide a, Wide b) {
    return b ? a % b : ~(Wide)0;
}

static inline Wide wide_div_s128(SignedWide a, SignedWide b) {
    return b == -1 ? 0 - (Wide)a : (Wide)(b ? a / b : -1);
}

static inline Wide wide_rem_s128(SignedWide a, SignedWide b) {
    return b == -1 ? 0 : (Wide)(b ? a % b : -1);
}

/* These saturate. */
static inline Wide wide_to_u128(double x) {
    return x >= 0x1p128 ? ~(Wide)0 : x > 0 ? (Wide)x : 0;
}

static inline Wide wide_to_s128(double x) {
    const Wide lowest = (Wide)1 << 127;
    return x >= 0x1p127 ? lowest - 1 : x > -0x1p127 ? (Wide)(SignedWide)x : lowest;
}

#endif
