/* Part of narrow.h: arithmetic and comparisons, for host and device. */

/* Defines NAME2 on pairs from NAME on single values. */
#define CUSIM_PAIRWISE1(pair_name, name)                                                           \
    CUSIM_HOST_DEVICE CUSIM_NARROW_PAIR pair_name(CUSIM_NARROW_PAIR p) {                           \
        return {name(p.x), name(p.y)};                                                             \
    }
#define CUSIM_PAIRWISE2(pair_name, name)                                                           \
    CUSIM_HOST_DEVICE CUSIM_NARROW_PAIR pair_name(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q) {      \
        return {name(p.x, q.x), name(p.y, q.y)};                                                   \
    }

/* The same where PTX has an instruction on pairs, which takes both values at once. */
#ifdef __CUDA_ARCH__
#define CUSIM_PACKED(pair_name, name, instruction)                                                 \
    CUSIM_HOST_DEVICE CUSIM_NARROW_PAIR pair_name(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q) {      \
        unsigned bits;                                                                             \
        asm(instruction "." CUSIM_NARROW_PTX "x2 %0, %1, %2;"                                      \
            : "=r"(bits)                                                                           \
            : "r"(__builtin_bit_cast(unsigned, p)), "r"(__builtin_bit_cast(unsigned, q)));         \
        return __builtin_bit_cast(CUSIM_NARROW_PAIR, bits);                                        \
    }
#else
#define CUSIM_PACKED(pair_name, name, instruction) CUSIM_PAIRWISE2(pair_name, name)
#endif

#define CUSIM_BINARY(name, suffix, instruction, otherwise)                                         \
    CUSIM_HOST_DEVICE CUSIM_NARROW name##suffix(CUSIM_NARROW x, CUSIM_NARROW y) {                  \
        CUSIM_RETURN_NARROW(instruction "." CUSIM_NARROW_PTX " %0, %1, %2;",                       \
                            CUSIM_NARROW(otherwise).__x, "h"(x.__x), "h"(y.__x));                  \
    }                                                                                              \
    CUSIM_PACKED(name##2##suffix, name##suffix, instruction)

/* Clamps to [0, 1], and makes NaN zero. */
CUSIM_HOST_DEVICE CUSIM_NARROW __cusim_saturate(CUSIM_NARROW x) {
    return (float)x > 1 ? 1.0f : (float)x > 0 ? (float)x : 0.0f;
}

#define CUSIM_ARITHMETIC(name, sign, instruction)                                                  \
    CUSIM_BINARY(name, , instruction, (float)x sign(float) y)                                      \
    CUSIM_BINARY(name, _rn, instruction ".rn", (float)x sign(float) y)                             \
    CUSIM_HOST_DEVICE CUSIM_NARROW name##_sat(CUSIM_NARROW x, CUSIM_NARROW y) {                    \
        return __cusim_saturate(name##_rn(x, y));                                                  \
    }                                                                                              \
    CUSIM_PAIRWISE2(name##2_sat, name##_sat)
CUSIM_ARITHMETIC(__hadd, +, "add")
CUSIM_ARITHMETIC(__hsub, -, "sub")
CUSIM_ARITHMETIC(__hmul, *, "mul")

/* Of two zeros, the negative one is the smaller. */
#define CUSIM_EXTREME(name, of_equals)                                                             \
    CUSIM_BINARY(__h##name, , #name,                                                               \
                 (float)x == (float)y ? CUSIM_NARROW_FORMAT::widen(x.__x of_equals y.__x)          \
                                      : f##name##f(x, y))                                          \
    CUSIM_BINARY(__h##name, _nan, #name ".NaN",                                                    \
                 __builtin_isunordered((float)x, (float)y) ? NAN : (float)__h##name(x, y))
CUSIM_EXTREME(min, |)
CUSIM_EXTREME(max, &)

CUSIM_HOST_DEVICE CUSIM_NARROW __hdiv(CUSIM_NARROW x, CUSIM_NARROW y) {
    return (float)x / (float)y;
}

CUSIM_HOST_DEVICE CUSIM_NARROW __hneg(CUSIM_NARROW x) {
    CUSIM_RETURN_NARROW("neg." CUSIM_NARROW_PTX " %0, %1;", CUSIM_NARROW(-(float)x).__x,
                        "h"(x.__x));
}

CUSIM_HOST_DEVICE CUSIM_NARROW __habs(CUSIM_NARROW x) {
    CUSIM_RETURN_NARROW("abs." CUSIM_NARROW_PTX " %0, %1;", CUSIM_NARROW(fabsf(x)).__x, "h"(x.__x));
}

CUSIM_HOST_DEVICE bool __hisnan(CUSIM_NARROW x) {
    return (x.__x & 0x7fff) > CUSIM_NARROW_FORMAT::infinity;
}

/* -1, 1 or 0. */
CUSIM_HOST_DEVICE int __hisinf(CUSIM_NARROW x) {
    return (x.__x & 0x7fff) != CUSIM_NARROW_FORMAT::infinity ? 0 : x.__x >> 15 ? -1 : 1;
}

CUSIM_PAIRWISE2(__h2div, __hdiv)
CUSIM_PAIRWISE1(__hneg2, __hneg)
CUSIM_PAIRWISE1(__habs2, __habs)
CUSIM_PAIRWISE1(__hisnan2, __hisnan)

/* On pairs a comparison gives 1.0 or 0.0 twice, or two masks, or whether it holds for both. */
#define CUSIM_COMPARISON(name, holds)                                                              \
    CUSIM_HOST_DEVICE bool __h##name(CUSIM_NARROW first, CUSIM_NARROW second) {                    \
        float x = first, y = second;                                                               \
        return holds;                                                                              \
    }                                                                                              \
    CUSIM_PAIRWISE2(__h##name##2, __h##name)                                                       \
    CUSIM_HOST_DEVICE unsigned __h##name##2_mask(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q) {       \
        return __h##name(p.x, q.x) * 0xffffU | __h##name(p.y, q.y) * 0xffff0000U;                  \
    }                                                                                              \
    CUSIM_HOST_DEVICE bool __hb##name##2(CUSIM_NARROW_PAIR p, CUSIM_NARROW_PAIR q) {               \
        return __h##name(p.x, q.x) && __h##name(p.y, q.y);                                         \
    }
#define CUSIM_COMPARISONS(name, holds)                                                             \
    CUSIM_COMPARISON(name, holds) CUSIM_COMPARISON(name##u, (holds) || __builtin_isunordered(x, y))
CUSIM_COMPARISONS(eq, x == y)
CUSIM_COMPARISONS(ne, (x < y) || (x > y))
CUSIM_COMPARISONS(lt, x < y)
CUSIM_COMPARISONS(le, x <= y)
CUSIM_COMPARISONS(gt, x > y)
CUSIM_COMPARISONS(ge, x >= y)

#define CUSIM_OPERATOR(Result, Value, sign, name)                                                  \
    CUSIM_HOST_DEVICE Result operator sign(const Value &x, const Value &y) {                       \
        return name(x, y);                                                                         \
    }
#define CUSIM_ASSIGNING(Value, sign, name)                                                         \
    CUSIM_OPERATOR(Value, Value, sign, name)                                                       \
    CUSIM_HOST_DEVICE Value &operator sign##=(Value &x, const Value &y) {                          \
        return x = name(x, y);                                                                     \
    }
#define CUSIM_STEP(Value, sign, one)                                                               \
    CUSIM_HOST_DEVICE Value &operator sign##sign(Value &x) {                                       \
        return x = x sign one;                                                                     \
    }                                                                                              \
    CUSIM_HOST_DEVICE Value operator sign##sign(Value &x, int) {                                   \
        Value before = x;                                                                          \
        sign##sign x;                                                                              \
        return before;                                                                             \
    }
#define CUSIM_OPERATORS(Value, two, all, divide, one)                                              \
    CUSIM_ASSIGNING(Value, +, __hadd##two)                                                         \
    CUSIM_ASSIGNING(Value, -, __hsub##two)                                                         \
    CUSIM_ASSIGNING(Value, *, __hmul##two)                                                         \
    CUSIM_ASSIGNING(Value, /, divide)                                                              \
    CUSIM_STEP(Value, +, one)                                                                      \
    CUSIM_STEP(Value, -, one)                                                                      \
    CUSIM_OPERATOR(bool, Value, ==, all##eq##two)                                                  \
    CUSIM_OPERATOR(bool, Value, !=, all##neu##two)                                                 \
    CUSIM_OPERATOR(bool, Value, <, all##lt##two)                                                   \
    CUSIM_OPERATOR(bool, Value, <=, all##le##two)                                                  \
    CUSIM_OPERATOR(bool, Value, >, all##gt##two)                                                   \
    CUSIM_OPERATOR(bool, Value, >=, all##ge##two)                                                  \
    CUSIM_HOST_DEVICE Value operator+(const Value &x) {                                            \
        return x;                                                                                  \
    }                                                                                              \
    CUSIM_HOST_DEVICE Value operator-(const Value &x) {                                            \
        return __hneg##two(x);                                                                     \
    }

#ifdef CUSIM_NARROW_OPERATORS
CUSIM_OPERATORS(CUSIM_NARROW, , __h, __hdiv, CUSIM_NARROW(1))
#endif
#ifdef CUSIM_NARROW_PAIR_OPERATORS
CUSIM_OPERATORS(CUSIM_NARROW_PAIR, 2, __hb, __h2div, CUSIM_NARROW_PAIR(1, 1))
#endif

#undef CUSIM_PAIRWISE1
#undef CUSIM_PAIRWISE2
#undef CUSIM_PACKED
#undef CUSIM_BINARY
#undef CUSIM_ARITHMETIC
#undef CUSIM_EXTREME
#undef CUSIM_COMPARISON
#undef CUSIM_COMPARISONS
#undef CUSIM_OPERATOR
#undef CUSIM_ASSIGNING
#undef CUSIM_STEP
#undef CUSIM_OPERATORS
