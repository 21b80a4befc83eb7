/*
 * The 16-bit floating-point formats, named as in PTX: f16 (half) and bf16 (bfloat16).
 *
 * A sum or product computed as a float and rounded again is correctly rounded, because a float has
 * more than twice the digits of either. The common steps have no branches, so that they vectorise.
 */
#ifndef SIM_MATHS_NARROW_H
#define SIM_MATHS_NARROW_H

#include "sim/maths/bits.h"
#include "sim/maths/rounding.h"

#include <stdbool.h>

/* A format's value is the number of bits in its fraction. */
typedef enum Narrow { NARROW_bf16 = 7, NARROW_f16 = 10 } Narrow;

enum { NARROW_SIGN = 0x8000, NARROW_NAN = 0x7fff };

/* How two numbers compare. Each of PTX's comparisons holds for a set of these. */
typedef enum Relation { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 } Relation;

/* Rounds once, with overflow and denormals. */
uint16_t narrow_round(Narrow format, double x, Rounding rounding);
uint16_t narrow_round_integer(Narrow format, uint64_t magnitude, bool negative, Rounding rounding);

/* The nearest whole number in a direction. The integer forms saturate as PTX's cvt does. */
float narrow_whole(Narrow format, uint16_t x, Rounding rounding);
int64_t narrow_to_signed(Narrow format, uint16_t x, Rounding rounding, unsigned bits);
uint64_t narrow_to_unsigned(Narrow format, uint16_t x, Rounding rounding, unsigned bits);

Relation narrow_compare(Narrow format, uint16_t x, uint16_t y);

/* The one that IS_LESS or IS_GREATER. -0 is below +0, and a NaN loses unless `nan_wins`. */
uint16_t narrow_extreme(Narrow format, uint16_t x, uint16_t y, Relation wanted, bool nan_wins);

/* To and from double, a NaN keeps its sign and what fits of its fraction, and becomes quiet. */
uint16_t narrow_nan_from(Narrow format, double nan);
double narrow_to_double(Narrow format, uint16_t x);

uint16_t narrow_exp2(Narrow format, uint16_t x);
uint16_t narrow_tanh(Narrow format, uint16_t x);

static inline uint16_t narrow_infinity(Narrow format) {
    return (uint16_t)(NARROW_SIGN - (1U << format));
}

static inline uint32_t narrow_choose(bool condition, uint32_t yes, uint32_t no) {
    uint32_t mask = 0U - condition;
    return (yes & mask) | (no & ~mask);
}

static inline float narrow_widen(Narrow format, uint16_t x) {
    if (format == NARROW_bf16)
        return maths_float((uint32_t)x << 16);
    uint32_t magnitude = x & 0x7fffU, sign = (uint32_t)(x & NARROW_SIGN) << 16;
    uint32_t denormal = maths_bits32((float)(int32_t)magnitude * 0x1p-24F);
    uint32_t rebias = narrow_choose(magnitude >= 0x7c00, 255 - 31, 127 - 15) << 23;
    uint32_t bits = narrow_choose(magnitude < 0x400, denormal, (magnitude << 13) + rebias);
    return maths_float(narrow_choose(magnitude > 0x7c00, 0x7fffffff, sign | bits));
}

/* Drops low bits, rounding to the nearest and ties to even. */
static inline uint32_t narrow_shift(uint32_t bits, unsigned count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

static inline uint16_t narrow_nearest(Narrow format, float x) {
    uint32_t magnitude = maths_bits32(x) & 0x7fffffff, sign = maths_bits32(x) >> 16 & NARROW_SIGN;
    uint32_t bits = narrow_shift(magnitude, 16);
    if (format == NARROW_f16) {
        /* Beside 0.5 a float's last place is a denormal half's, so the addition rounds it. */
        uint32_t denormal = maths_bits32(maths_float(magnitude) + 0.5F) - maths_bits32(0.5F);
        uint32_t normal = narrow_shift(magnitude - ((127U - 15) << 23), 13);
        bits = narrow_choose(magnitude < maths_bits32(0x1p-14F), denormal,
                             normal < 0x7c00 ? normal : 0x7c00);
    }
    return (uint16_t)narrow_choose(magnitude > 0x7f800000, NARROW_NAN, sign | bits);
}

/* Rounded to the odd neighbour among floats: that keeps enough to round correctly again. */
static inline float narrow_fma(Narrow format, uint16_t x, uint16_t y, uint16_t z) {
    double product = (double)narrow_widen(format, x) * narrow_widen(format, y);
    double addend = narrow_widen(format, z), sum = product + addend, part = sum - product;
    double lost = (product - (sum - part)) + (addend - part);
    float nearest = (float)sum;
    double rest = (sum - nearest) + lost;
    bool inexact = (rest > 0) | (rest < 0);
    bool overshot = inexact & ((rest < 0) != (maths_bits32(nearest) >> 31));
    return maths_float((maths_bits32(nearest) - overshot) | inexact);
}

/* .sat clamps to [0, 1] and makes NaN zero. */
static inline uint16_t narrow_saturate_f16(uint16_t x) {
    return x > 0x7c00 ? 0 : x > 0x3c00 ? 0x3c00 : x;
}

static inline uint16_t narrow_flush(Narrow format, uint16_t x) {
    return x & narrow_infinity(format) ? x : x & NARROW_SIGN;
}

/* Zero for what would round to less than the least normal number had the exponent no limit. */
static inline uint16_t narrow_unless_tiny_f16(float x) {
    return narrow_nearest(NARROW_f16, fabsf(x) < 0x1p-14F - 0x1p-26F ? copysignf(0, x) : x);
}

static inline uint32_t narrow_pair(uint16_t low, uint16_t high) {
    return (uint32_t)high << 16 | low;
}

#endif
