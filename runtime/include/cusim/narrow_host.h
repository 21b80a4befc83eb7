/* What the host, which has no instructions for half and bfloat16, does in their place. */
#ifndef CUSIM_NARROW_HOST_H
#define CUSIM_NARROW_HOST_H
#pragma GCC system_header

#include <math.h>

/* Returns the result of an instruction on the device, and `otherwise` on the host. */
#ifdef __CUDA_ARCH__
#define CUSIM_RETURN_PTX(Result, holds, instruction, otherwise, ...)                               \
    Result result;                                                                                 \
    asm(instruction : "=" holds(result) : __VA_ARGS__);                                            \
    return result
#define CUSIM_RETURN_NARROW(instruction, otherwise, ...)                                           \
    CUSIM_NARROW result;                                                                           \
    asm(instruction : "=h"(result.__x) : __VA_ARGS__);                                             \
    return result
#else
#define CUSIM_RETURN_NARROW(instruction, otherwise, ...)                                           \
    return CUSIM_NARROW_RAW {                                                                      \
        otherwise                                                                                  \
    }
#define CUSIM_RETURN_PTX(Result, holds, instruction, otherwise, ...) return otherwise
#endif

namespace __cusim {

enum class rounding { rn, rz, rd, ru };

inline long double whole(long double x, rounding mode) {
    return mode == rounding::rn   ? nearbyintl(x)
           : mode == rounding::rz ? truncl(x)
           : mode == rounding::rd ? floorl(x)
                                  : ceill(x);
}

template <class Integer> Integer saturating_cast(long double x, rounding mode) {
    const bool is_signed = (Integer)-1 < 0;
    const long double limit = ldexpl(1, 8 * sizeof(Integer) - is_signed);
    if (x != x)
        return (Integer)(sizeof(Integer) == 8 ? 1ULL << 63 : 0);
    return (Integer)fmaxl(is_signed ? -limit : 0, fminl(whole(x, mode), limit - 1));
}

template <int FractionBits> struct narrow_format {
    enum { sign = 0x8000, nan = 0x7fff, unit = 1 << FractionBits, infinity = sign - unit };

    enum { bias = infinity / unit / 2, lowest_place = 1 - bias - FractionBits };

    static float widen(unsigned short bits) {
        int magnitude = bits & ~sign, exponent = magnitude < unit ? 0 : magnitude / unit - 1;
        float value = magnitude < infinity
                          ? ldexpf((float)(magnitude - exponent * unit), lowest_place + exponent)
                          : INFINITY;
        return magnitude > infinity ? NAN : bits & sign ? -value : value;
    }

    /* A long double holds any 64-bit integer exactly, so this rounds only once. */
    static unsigned short round(long double x, rounding mode = rounding::rn) {
        int negative = __builtin_signbit(x) ? sign : 0;
        if (x != x || __builtin_isinf(x))
            return x != x ? nan : negative | infinity;
        int exponent = fabsl(x) < ldexpl(1, 1 - bias) ? 0 : ilogbl(x) + bias - 1;
        long bits =
            (long)exponent * unit + (long)fabsl(whole(ldexpl(x, -lowest_place - exponent), mode));
        bool outwards = mode == rounding::rn || mode == (negative ? rounding::rd : rounding::ru);
        return negative | (bits < infinity ? bits : outwards ? infinity : infinity - 1);
    }
};

} // namespace __cusim

#define CUSIM_NARROW_FORMAT __cusim::narrow_format<CUSIM_NARROW_FRACTION_BITS>

#endif
