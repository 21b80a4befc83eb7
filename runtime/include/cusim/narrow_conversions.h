/* Part of narrow.h: conversions, and moves between single values and pairs. */

#define CUSIM_TO_NARROW(name, Number, holds, type, mode, rounded)                                  \
    CUSIM_HOST_DEVICE CUSIM_NARROW CUSIM_NARROW_NAME(__##name##2, _##mode)(Number x) {             \
        CUSIM_RETURN_NARROW("cvt" rounded "." CUSIM_NARROW_PTX type " %0, %1;",                    \
                            CUSIM_NARROW_FORMAT::round(x, __cusim::rounding::mode), holds(x));     \
    }

#define CUSIM_INTEGER(name, Integer, holds, type, mode, rounded)                                   \
    CUSIM_TO_NARROW(name, Integer, holds, type, mode, rounded)                                     \
    CUSIM_HOST_DEVICE Integer CUSIM_NARROW_NAME(__, 2##name##_##mode)(CUSIM_NARROW x) {            \
        CUSIM_RETURN_PTX(Integer, holds, "cvt" rounded "i" type "." CUSIM_NARROW_PTX " %0, %1;",   \
                         __cusim::saturating_cast<Integer>((float)x, __cusim::rounding::mode),     \
                         "h"(x.__x));                                                              \
    }

#define CUSIM_ROUNDED(mode, rounded)                                                               \
    CUSIM_TO_NARROW(float, float, "f", ".f32", mode, rounded)                                      \
    CUSIM_INTEGER(short, short, "h", ".s16", mode, rounded)                                        \
    CUSIM_INTEGER(ushort, unsigned short, "h", ".u16", mode, rounded)                              \
    CUSIM_INTEGER(int, int, "r", ".s32", mode, rounded)                                            \
    CUSIM_INTEGER(uint, unsigned, "r", ".u32", mode, rounded)                                      \
    CUSIM_INTEGER(ll, long long, "l", ".s64", mode, rounded)                                       \
    CUSIM_INTEGER(ull, unsigned long long, "l", ".u64", mode, rounded)
CUSIM_ROUNDED(rn, ".rn")
CUSIM_ROUNDED(rz, ".rz")
CUSIM_ROUNDED(rd, ".rm")
CUSIM_ROUNDED(ru, ".rp")
#undef CUSIM_ROUNDED
#undef CUSIM_INTEGER
#undef CUSIM_TO_NARROW

/* The rest are one expression each. Their parameters are single values (x, y) or pairs (p, q). */
#define CUSIM_DEFINE(Result, name, parameters, ...)                                                \
    CUSIM_HOST_DEVICE Result name parameters {                                                     \
        return __VA_ARGS__;                                                                        \
    }
#define CUSIM_NAMED(Result, before, after, ...)                                                    \
    CUSIM_DEFINE(Result, CUSIM_NARROW_NAME(before, after), __VA_ARGS__)

CUSIM_NAMED(CUSIM_NARROW, __ushort_as_, , (unsigned short bits), CUSIM_NARROW_RAW{bits})
CUSIM_NAMED(CUSIM_NARROW, __short_as_, , (short bits), CUSIM_NARROW_RAW{(unsigned short)bits})
CUSIM_NAMED(unsigned short, __, _as_ushort, (CUSIM_NARROW x), x.__x)
CUSIM_NAMED(short, __, _as_short, (CUSIM_NARROW x), x.__x)
CUSIM_NAMED(CUSIM_NARROW, __float2, , (float value), value)
CUSIM_NAMED(CUSIM_NARROW, __double2, , (double value), value)
CUSIM_NAMED(float, __, 2float, (CUSIM_NARROW x), x)
CUSIM_NAMED(signed char, __, 2char_rz, (CUSIM_NARROW x),
            (float)x > 127    ? 127
            : (float)x < -128 ? -128
                              : CUSIM_NARROW_NAME(__, 2int_rz)(x))
CUSIM_NAMED(unsigned char, __, 2uchar_rz, (CUSIM_NARROW x),
            (float)x > 255 ? 255 : CUSIM_NARROW_NAME(__, 2uint_rz)(x))

CUSIM_NAMED(CUSIM_NARROW_PAIR, __float2, 2_rn, (float value), {value, value})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __floats2, 2_rn, (float low, float high), {low, high})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __float22, 2_rn, (float2 values), {values.x, values.y})
CUSIM_NAMED(float2, __, 22float2, (CUSIM_NARROW_PAIR p), {p.x, p.y})
CUSIM_DEFINE(float, __low2float, (CUSIM_NARROW_PAIR p), p.x)
CUSIM_DEFINE(float, __high2float, (CUSIM_NARROW_PAIR p), p.y)

CUSIM_NAMED(CUSIM_NARROW, __low2, , (CUSIM_NARROW_PAIR p), p.x)
CUSIM_NAMED(CUSIM_NARROW, __high2, , (CUSIM_NARROW_PAIR p), p.y)
CUSIM_NAMED(CUSIM_NARROW_PAIR, make_, 2, (CUSIM_NARROW x, CUSIM_NARROW y), {x, y})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __halves2, 2, (CUSIM_NARROW x, CUSIM_NARROW y), {x, y})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __low2, 2, (CUSIM_NARROW_PAIR p), {p.x, p.x})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __high2, 2, (CUSIM_NARROW_PAIR p), {p.y, p.y})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __lows2, 2, (CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q), {p.x, q.x})
CUSIM_NAMED(CUSIM_NARROW_PAIR, __highs2, 2, (CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q), {p.y, q.y})
CUSIM_DEFINE(CUSIM_NARROW_PAIR, CUSIM_NARROW_DUPLICATE, (CUSIM_NARROW x), {x, x})
CUSIM_DEFINE(CUSIM_NARROW_PAIR, __lowhigh2highlow, (CUSIM_NARROW_PAIR p), {p.y, p.x})
#undef CUSIM_NAMED
#undef CUSIM_DEFINE
