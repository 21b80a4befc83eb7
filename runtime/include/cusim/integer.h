/* Integer intrinsics, and min and max for host and device. */
#ifndef CUSIM_INTEGER_H
#define CUSIM_INTEGER_H
#pragma clang system_header

#include "../vector_types.h"
#include "traits.h"

#define CUSIM_BITS(suffix, Signed, Unsigned, width)                                                \
    CUSIM_DEVICE int __popc##suffix(Unsigned x) {                                                  \
        return __builtin_popcount##suffix(x);                                                      \
    }                                                                                              \
    CUSIM_DEVICE int __clz##suffix(Signed x) {                                                     \
        return x ? __builtin_clz##suffix(x) : width;                                               \
    }                                                                                              \
    CUSIM_DEVICE int __ffs##suffix(Signed x) {                                                     \
        return __builtin_ffs##suffix(x);                                                           \
    }                                                                                              \
    CUSIM_DEVICE Unsigned __brev##suffix(Unsigned x) {                                             \
        return __builtin_bitreverse##width(x);                                                     \
    }
CUSIM_BITS(, int, unsigned, 32)
CUSIM_BITS(ll, long long, unsigned long long, 64)
#undef CUSIM_BITS

/* Courses index arrays with these two, so they are written for the optimiser to see through. */
CUSIM_DEVICE int __mul24(int x, int y) {
    return (unsigned)((int)((unsigned)x << 8) >> 8) * (unsigned)((int)((unsigned)y << 8) >> 8);
}

CUSIM_DEVICE unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}

CUSIM_INSTRUCTION2(int, __mulhi, "mul.hi.s32", int, int)
CUSIM_INSTRUCTION2(unsigned, __umulhi, "mul.hi.u32", unsigned, unsigned)
CUSIM_INSTRUCTION2(__cusim_s64, __mul64hi, "mul.hi.s64", __cusim_s64, __cusim_s64)
CUSIM_INSTRUCTION2(__cusim_u64, __umul64hi, "mul.hi.u64", __cusim_u64, __cusim_u64)
CUSIM_INSTRUCTION3(unsigned, __sad, "sad.s32", int, int, unsigned)
CUSIM_INSTRUCTION3(unsigned, __usad, "sad.u32", unsigned, unsigned, unsigned)
CUSIM_INSTRUCTION3(unsigned, __funnelshift_l, "shf.l.wrap.b32", unsigned, unsigned, unsigned)
CUSIM_INSTRUCTION3(unsigned, __funnelshift_r, "shf.r.wrap.b32", unsigned, unsigned, unsigned)
CUSIM_INSTRUCTION3(unsigned, __funnelshift_lc, "shf.l.clamp.b32", unsigned, unsigned, unsigned)
CUSIM_INSTRUCTION3(unsigned, __funnelshift_rc, "shf.r.clamp.b32", unsigned, unsigned, unsigned)
CUSIM_INSTRUCTION3(unsigned, __fns, "fns.b32", unsigned, unsigned, int)

/* Unlike PTX's instruction, it ignores the top bit of each selector. */
CUSIM_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
    return __nvvm_prmt(x, y, selectors & 0x7777);
}

#define __nv_bswap16 __builtin_bswap16
#define __nv_bswap32 __builtin_bswap32
#define __nv_bswap64 __builtin_bswap64

/* Averages that cannot overflow, rounded down and up. */
#define CUSIM_AVERAGES(Type, down, up)                                                             \
    CUSIM_DEVICE Type down(Type x, Type y) {                                                       \
        return (x & y) + ((x ^ y) >> 1);                                                           \
    }                                                                                              \
    CUSIM_DEVICE Type up(Type x, Type y) {                                                         \
        return (x | y) - ((x ^ y) >> 1);                                                           \
    }
CUSIM_AVERAGES(int, __hadd, __rhadd)
CUSIM_AVERAGES(unsigned, __uhadd, __urhadd)
#undef CUSIM_AVERAGES

#define CUSIM_DOT_PRODUCT(name, instruction, SignedFirst, UnsignedFirst)                           \
    CUSIM_INSTRUCTION3(int, name, instruction ".s32.s32", int, int, int)                           \
    CUSIM_INSTRUCTION3(unsigned, name, instruction ".u32.u32", unsigned, unsigned, unsigned)       \
    CUSIM_DEVICE int name(SignedFirst x, char4 y, int sum) {                                       \
        return name(__builtin_bit_cast(int, x), __builtin_bit_cast(int, y), sum);                  \
    }                                                                                              \
    CUSIM_DEVICE unsigned name(UnsignedFirst x, uchar4 y, unsigned sum) {                          \
        return name(__builtin_bit_cast(unsigned, x), __builtin_bit_cast(unsigned, y), sum);        \
    }
CUSIM_DOT_PRODUCT(__dp4a, "dp4a", char4, uchar4)
CUSIM_DOT_PRODUCT(__dp2a_lo, "dp2a.lo", short2, ushort2)
CUSIM_DOT_PRODUCT(__dp2a_hi, "dp2a.hi", short2, ushort2)
#undef CUSIM_DOT_PRODUCT

#define CUSIM_ABSOLUTE(name, Type)                                                                 \
    CUSIM_DEVICE Type name(Type x) {                                                               \
        return x < 0 ? 0 - (unsigned Type)x : x;                                                   \
    }
CUSIM_ABSOLUTE(abs, int)
CUSIM_ABSOLUTE(abs, long)
CUSIM_ABSOLUTE(abs, long long)
CUSIM_ABSOLUTE(labs, long)
CUSIM_ABSOLUTE(llabs, long long)
#undef CUSIM_ABSOLUTE

/* Of a signed and an unsigned operand, both count as unsigned. A NaN loses to any number. */
#define CUSIM_PAIR(name, Result, First, Second, choice)                                            \
    CUSIM_REPLACEABLE CUSIM_HOST_DEVICE Result name(First first, Second second) {                  \
        Result x = first, y = second;                                                              \
        return choice;                                                                             \
    }
#define CUSIM_PAIRS(name, Narrow, Wide, narrow_choice, wide_choice)                                \
    CUSIM_PAIR(name, Narrow, Narrow, Narrow, narrow_choice)                                        \
    CUSIM_PAIR(name, Wide, Wide, Wide, wide_choice)                                                \
    CUSIM_PAIR(name, Wide, Narrow, Wide, wide_choice)                                              \
    CUSIM_PAIR(name, Wide, Wide, Narrow, wide_choice)
#define CUSIM_EXTREME(name, choice)                                                                \
    CUSIM_PAIRS(name, int, unsigned, choice, choice)                                               \
    CUSIM_PAIRS(name, long, unsigned long, choice, choice)                                         \
    CUSIM_PAIRS(name, long long, unsigned long long, choice, choice)                               \
    CUSIM_PAIRS(name, float, double, __builtin_f##name##f(x, y), __builtin_f##name(x, y))          \
    CUSIM_PAIR(u##name, unsigned, unsigned, unsigned, choice)                                      \
    CUSIM_PAIR(ll##name, long long, long long, long long, choice)                                  \
    CUSIM_PAIR(ull##name, unsigned long long, unsigned long long, unsigned long long, choice)
CUSIM_EXTREME(min, x < y ? x : y)
CUSIM_EXTREME(max, x > y ? x : y)
#undef CUSIM_EXTREME
#undef CUSIM_PAIRS
#undef CUSIM_PAIR

#endif
