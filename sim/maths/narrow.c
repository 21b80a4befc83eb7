/* The less common operations on half and bfloat16. */
#include "sim/maths/narrow.h"

#include "sim/maths/scalar.h"

static double whole(double x, Rounding rounding) {
    switch (rounding) {
    case ROUND_TO_ZERO:
        return trunc(x);
    case ROUND_DOWN:
        return floor(x);
    case ROUND_UP:
        return ceil(x);
    default:
        return nearbyint(x);
    }
}

uint16_t narrow_round(Narrow format, double x, Rounding rounding) {
    if (!isfinite(x) || x == 0)
        return narrow_nearest(format, (float)x);
    int highest = format == NARROW_f16 ? 15 : 127, lowest = 1 - highest, exponent = ilogb(x);
    int last_place = (exponent < lowest ? lowest : exponent) - (int)format;
    double rounded = ldexp(whole(ldexp(x, -last_place), rounding), last_place);
    double largest = ldexp(2 - ldexp(1, -(int)format), highest);
    if (fabs(rounded) > largest) {
        bool outwards = rounding == ROUND_NEAREST || rounding == (x < 0 ? ROUND_DOWN : ROUND_UP);
        rounded = copysign(outwards ? INFINITY : largest, x);
    }
    return narrow_nearest(format, (float)rounded);
}

uint16_t narrow_round_integer(Narrow format, uint64_t magnitude, bool negative, Rounding rounding) {
    /* The bits that a double cannot hold matter only in not being all zero. */
    if (magnitude >> 53 && magnitude & 0x7ff)
        magnitude = (magnitude & ~(uint64_t)0x7ff) | 0x800;
    return narrow_round(format, negative ? -(double)magnitude : (double)magnitude, rounding);
}

uint16_t narrow_nan_from(Narrow format, double nan) {
    uint64_t bits = maths_bits64(nan), quiet = 1U << (format - 1);
    uint64_t fraction = bits >> (52 - format) & (2 * quiet - 1);
    return (uint16_t)((bits >> 48 & NARROW_SIGN) | narrow_infinity(format) | quiet | fraction);
}

double narrow_to_double(Narrow format, uint16_t x) {
    uint64_t sign = (uint64_t)(x & NARROW_SIGN) << 48, fraction = x & ((1U << format) - 1);
    double value = narrow_widen(format, x);
    return isnan(value) ? maths_double(sign | 0x7ff8000000000000U | fraction << (52 - format))
                        : value;
}

float narrow_whole(Narrow format, uint16_t x, Rounding rounding) {
    return (float)whole(narrow_widen(format, x), rounding);
}

int64_t narrow_to_signed(Narrow format, uint16_t x, Rounding rounding, unsigned bits) {
    int64_t largest = INT64_MAX >> (64 - bits);
    double value = narrow_whole(format, x, rounding);
    if (isnan(value))
        return bits == 64 ? INT64_MIN : 0;
    if (fabs(value) >= (double)largest + 1)
        return value < 0 ? -largest - 1 : largest;
    return (int64_t)value;
}

uint64_t narrow_to_unsigned(Narrow format, uint16_t x, Rounding rounding, unsigned bits) {
    uint64_t largest = UINT64_MAX >> (64 - bits);
    double value = narrow_whole(format, x, rounding);
    if (isnan(value))
        return bits == 64 ? (uint64_t)INT64_MIN : 0;
    return value <= 0 ? 0 : value >= (double)largest ? largest : (uint64_t)value;
}

Relation narrow_compare(Narrow format, uint16_t x, uint16_t y) {
    float a = narrow_widen(format, x), b = narrow_widen(format, y);
    return a < b ? IS_LESS : a > b ? IS_GREATER : a == b ? IS_EQUAL : IS_UNORDERED;
}

uint16_t narrow_extreme(Narrow format, uint16_t x, uint16_t y, Relation wanted, bool nan_wins) {
    Relation relation = narrow_compare(format, x, y);
    if (relation == IS_EQUAL)
        return wanted == IS_LESS ? x | y : x & y;
    if (relation != IS_UNORDERED)
        return relation == wanted ? x : y;
    uint16_t other = isnan(narrow_widen(format, x)) ? y : x;
    return nan_wins || isnan(narrow_widen(format, other)) ? NARROW_NAN : other;
}

uint16_t narrow_exp2(Narrow format, uint16_t x) {
    return narrow_round(format, SCALAR(exp2)(narrow_widen(format, x)), ROUND_NEAREST);
}

uint16_t narrow_tanh(Narrow format, uint16_t x) {
    return narrow_round(format, SCALAR(tanh)(narrow_widen(format, x)), ROUND_NEAREST);
}
