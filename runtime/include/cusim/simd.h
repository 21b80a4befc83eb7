/* Arithmetic on the two halves, or the four bytes, of a word: __vadd2, __vsubss4 and their kin. */
#ifndef CUSIM_SIMD_H
#define CUSIM_SIMD_H
#pragma clang system_header

#include "integer.h"

namespace __cusim {

/* Applies `combine` to each pair of parts, widened to int, and packs the results' low bits. */
template <class Part, class Combine>
CUSIM_DEVICE unsigned each_part(unsigned x, unsigned y, Combine combine) {
    unsigned packed = 0;
#pragma unroll
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part))
        packed |= (unsigned)(word_for<Part>)combine((Part)(x >> shift), (Part)(y >> shift))
                  << shift;
    return packed;
}

template <class Part> CUSIM_DEVICE int saturated(int x) {
    const int low = (Part)-1 < 0 ? -(1 << (8 * sizeof(Part) - 1)) : 0;
    const int high = low + (1 << 8 * sizeof(Part)) - 1;
    return x < low ? low : x > high ? high : x;
}

CUSIM_DEVICE int distance(int x, int y) {
    return x < y ? y - x : x - y;
}

template <class Part> CUSIM_DEVICE unsigned sum_of_parts(unsigned x) {
    return sizeof(Part) == 2 ? (x >> 16) + (x & 0xffff)
                             : (x >> 24) + (x >> 16 & 0xff) + (x >> 8 & 0xff) + (x & 0xff);
}

} // namespace __cusim

/* Templates, so that a program pays for compiling only those that it uses. */
#define CUSIM_PARTS(name, Narrow, expression)                                                      \
    template <class Part = Narrow> CUSIM_DEVICE unsigned name(unsigned first, unsigned second) {   \
        return __cusim::each_part<Part>(                                                           \
            first, second,                                                                         \
            [](int x, int y) __attribute__((always_inline, nodebug)) { return expression; });      \
    }
#define CUSIM_SIGNED(name, expression)                                                             \
    CUSIM_PARTS(name##2, short, expression) CUSIM_PARTS(name##4, signed char, expression)
#define CUSIM_UNSIGNED(name, expression)                                                           \
    CUSIM_PARTS(name##2, unsigned short, expression) CUSIM_PARTS(name##4, unsigned char, expression)
#define CUSIM_BOTH(name, expression)                                                               \
    CUSIM_SIGNED(name##s, expression) CUSIM_UNSIGNED(name##u, expression)
#define CUSIM_ORDER(name, relation)                                                                \
    CUSIM_BOTH(__vcmp##name, -(x relation y)) CUSIM_BOTH(__vset##name, x relation y)

CUSIM_UNSIGNED(__vadd, x + y)
CUSIM_UNSIGNED(__vsub, x - y)
CUSIM_SIGNED(__vaddss, __cusim::saturated<Part>(x + y))
CUSIM_SIGNED(__vsubss, __cusim::saturated<Part>(x - y))
CUSIM_UNSIGNED(__vaddus, __cusim::saturated<Part>(x + y))
CUSIM_UNSIGNED(__vsubus, __cusim::saturated<Part>(x - y))
CUSIM_UNSIGNED(__vhaddu, (x + y) >> 1)
CUSIM_BOTH(__vavg, (x + y + (x + y >= 0)) >> 1)
CUSIM_BOTH(__vabsdiff, __cusim::distance(x, y))
CUSIM_BOTH(__vmin, x < y ? x : y)
CUSIM_BOTH(__vmax, x > y ? x : y)
CUSIM_UNSIGNED(__vcmpeq, -(x == y))
CUSIM_UNSIGNED(__vcmpne, -(x != y))
CUSIM_UNSIGNED(__vseteq, x == y)
CUSIM_UNSIGNED(__vsetne, x != y)
CUSIM_ORDER(lt, <)
CUSIM_ORDER(le, <=)
CUSIM_ORDER(gt, >)
CUSIM_ORDER(ge, >=)
#undef CUSIM_ORDER
#undef CUSIM_BOTH
#undef CUSIM_UNSIGNED
#undef CUSIM_SIGNED
#undef CUSIM_PARTS

#define CUSIM_DERIVED(count, Narrow)                                                               \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vneg##count(unsigned x) {               \
        return __vsub##count<Part>(0, x);                                                          \
    }                                                                                              \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vnegss##count(unsigned x) {             \
        return __vsubss##count<Part>(0, x);                                                        \
    }                                                                                              \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vabs##count(unsigned x) {               \
        return __vabsdiffs##count<Part>(x, 0);                                                     \
    }                                                                                              \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vabsss##count(unsigned x) {             \
        return __vmaxs##count<Part>(x, __vnegss##count<Part>(x));                                  \
    }                                                                                              \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vsads##count(unsigned x, unsigned y) {  \
        return __cusim::sum_of_parts<Part>(__vabsdiffs##count<Part>(x, y));                        \
    }                                                                                              \
    template <class Part = Narrow> CUSIM_DEVICE unsigned __vsadu##count(unsigned x, unsigned y) {  \
        return __cusim::sum_of_parts<Part>(__vabsdiffu##count<__cusim::word_for<Part>>(x, y));     \
    }
CUSIM_DERIVED(2, short)
CUSIM_DERIVED(4, signed char)
#undef CUSIM_DERIVED

/* The fused minima and maxima for dynamic programming. `_relu` raises a negative result to zero. */
#define CUSIM_FUSED(name, Word, parameters, ...)                                                   \
    template <class = void> CUSIM_DEVICE Word name parameters {                                    \
        return __VA_ARGS__;                                                                        \
    }
#define CUSIM_CHOICE(pick, type, Word, choose, add)                                                \
    CUSIM_FUSED(__vi##pick##3_##type, Word, (Word x, Word y, Word z), choose(choose(x, y), z))     \
    CUSIM_FUSED(__viadd##pick##_##type, Word, (Word x, Word y, Word z), choose((Word)add, z))
#define CUSIM_RAISED(pick, type, Word, choose, greater)                                            \
    CUSIM_FUSED(__vi##pick##_##type##_relu, Word, (Word x, Word y), greater(choose(x, y), 0))      \
    CUSIM_FUSED(__vi##pick##3_##type##_relu, Word, (Word x, Word y, Word z),                       \
                greater(__vi##pick##3_##type(x, y, z), 0))                                         \
    CUSIM_FUSED(__viadd##pick##_##type##_relu, Word, (Word x, Word y, Word z),                     \
                greater(__viadd##pick##_##type(x, y, z), 0))
/* These also say whether they chose x. */
#define CUSIM_TELLING(pick, sign, Word)                                                            \
    CUSIM_FUSED(__vib##pick##_##sign##32, Word, (Word x, Word y, bool *chose),                     \
                *chose = pick(x, y) == x, pick(x, y))                                              \
    template <class = void>                                                                        \
    CUSIM_DEVICE unsigned __vib##pick##_##sign##16x2(unsigned x, unsigned y, bool *high,           \
                                                     bool *low) {                                  \
        unsigned chosen = __v##pick##sign##2(x, y);                                                \
        *high = (chosen ^ x) >> 16 == 0;                                                           \
        *low = (chosen ^ x) << 16 == 0;                                                            \
        return chosen;                                                                             \
    }
#define CUSIM_EXTREME(pick)                                                                        \
    CUSIM_CHOICE(pick, s32, int, pick, ((unsigned)x + y))                                          \
    CUSIM_CHOICE(pick, u32, unsigned, pick, (x + y))                                               \
    CUSIM_CHOICE(pick, s16x2, unsigned, __v##pick##s2, __vadd2(x, y))                              \
    CUSIM_CHOICE(pick, u16x2, unsigned, __v##pick##u2, __vadd2(x, y))                              \
    CUSIM_RAISED(pick, s32, int, pick, max)                                                        \
    CUSIM_RAISED(pick, s16x2, unsigned, __v##pick##s2, __vmaxs2)                                   \
    CUSIM_TELLING(pick, s, int)                                                                    \
    CUSIM_TELLING(pick, u, unsigned)
CUSIM_EXTREME(min)
CUSIM_EXTREME(max)
#undef CUSIM_EXTREME
#undef CUSIM_TELLING
#undef CUSIM_RAISED
#undef CUSIM_CHOICE
#undef CUSIM_FUSED

#endif
