// Every form of PTX's arithmetic, comparisons and conversions that an H100 has, but for most video
// instructions and the 8-bit floats. A row is a digest of one instruction under all its modifiers.
// The rows of `set` were recorded with -Xptxas -O0. The optimiser of CUDA 13.0 changes their digests,
// though each form by itself gives the same results with it as without.
#include "sweep.h"

// A run of ones, perhaps inverted, give or take one: such bits make ties and long carries.
__device__ u64 pattern(u64 random, int width) {
    u64 run = ((1ULL << random % width) - 1) ^ ((2ULL << (random >> 8) % width) - 1);
    u64 kinds[] = {run, ~run, 1ULL << random % width, 0};
    return (kinds[random >> 16 & 3] + (random >> 24) % 3 - 1) & ~0ULL >> (64 - width);
}

// Operand n of a format. Some threads get a product or quotient beside the least normal number,
// and the others a pattern at an exponent where some format begins or ends, NaNs included.
__device__ u64 hard_real(int thread, int n, int width, int fraction) {
    const int exponents[] = {-2000, -1022, -150, -149, -134, -133, -127, -126, -25, -24, -15,
                             -14,   -1,    0,    0,    1,    7,    8,    10,   14,  15,  16,
                             23,    30,    31,   32,   52,   63,   64,   126,  127, 2000};
    const int bias = (1 << (width - fraction - 2)) - 1;
    const u64 random = mix(mix(thread) + n), sign = random >> 63 << (width - 1);
    if (thread % 4 == 0) {
        const u64 centres[] = {1 + (random >> 8 & 1), bias - 1 + (random >> 8) % 3, random >> 8 & 1};
        return sign | (centres[n] ? (centres[n] << fraction) + random % 7 - 3 : random % 2);
    }
    const int wanted = bias + exponents[random >> 40 & 31];
    const u64 exponent = wanted < 0 ? 0 : wanted > 2 * bias ? 2 * bias + 1 : wanted;
    return sign | exponent << fraction | pattern(random, fraction);
}

// Replaces three quarters of the random operands. No two doubles are NaNs, since the assembler's
// order of operands would decide between them.
__device__ Operands harder(Operands in, int thread) {
    for (int n = 0; n < 3 && thread >= Threads * 5 / 8; n++) {
        in.s64[n] = pattern(mix(mix(thread) + n), 64);
        in.s32[n] = pattern(mix(mix(thread) + n), 32);
        in.f64[n] = hard_real(thread, n, 64, 52);
        in.f32[n] = hard_real(thread, n, 32, 23);
        in.f16[n] = hard_real(thread, n, 16, 10);
        in.bf16[n] = hard_real(thread, n, 16, 7);
    }
    for (int n = 0, nans = 0; n < 3; n++)
        if (in.f64[n] << 1 > 0xffeULL << 52 && nans++)
            in.f64[n] = 0;
    return in;
}

// T is a type of PTX, and H the letter of the registers that hold it: h, r or l.
#define IN(T, H, n) #H(of_##T[n])
#define FORM(H, text, ...)                                                                         \
    asm("{.reg .pred p, q, c; .reg .b32 t; " text ";}" : "=" #H(H) : __VA_ARGS__);    \
    digest = (digest << 7 | digest >> 57) + H;
#define END(name) table.add(name, digest), digest = 0;

// A row is a chain. Each link spells the text in several ways, and hands each to the next.
#define ALL(text, T, H, next, ...) next(text, T, H, __VA_ARGS__) END(text "." #T)
#define FTZ(text, T, H, next, ...)                                                                 \
    next(text, T, H, __VA_ARGS__) next(text ".ftz", T, H, __VA_ARGS__)
#define SAT(text, T, H, next, ...)                                                                 \
    next(text, T, H, __VA_ARGS__) next(text ".sat", T, H, __VA_ARGS__)
#define RELU(text, T, H, next, ...)                                                                \
    next(text, T, H, __VA_ARGS__) next(text ".relu", T, H, __VA_ARGS__)
#define FINITE(text, T, H, next, ...)                                                              \
    next(text, T, H, __VA_ARGS__) next(text ".satfinite", T, H, __VA_ARGS__)
#define AS_IS(text, T, H, next, ...) next(text, T, H, __VA_ARGS__)
#define PLAIN(text, T, H, next, ...) next(text, T, H, __VA_ARGS__) // a macro cannot follow itself
#define NEAREST(text, T, H, next, ...)                                                             \
    next(text, T, H, __VA_ARGS__) next(text ".rn", T, H, __VA_ARGS__)
#define RN_RZ(text, T, H, next, ...)                                                               \
    next(text ".rn", T, H, __VA_ARGS__) next(text ".rz", T, H, __VA_ARGS__)
#define ROUNDED(text, T, H, next, ...)                                                             \
    next(text ".rn", T, H, __VA_ARGS__) next(text ".rz", T, H, __VA_ARGS__)                        \
    next(text ".rm", T, H, __VA_ARGS__) next(text ".rp", T, H, __VA_ARGS__)
#define WHOLE(text, T, H, next, ...)                                                               \
    next(text ".rni", T, H, __VA_ARGS__) next(text ".rzi", T, H, __VA_ARGS__)                      \
    next(text ".rmi", T, H, __VA_ARGS__) next(text ".rpi", T, H, __VA_ARGS__)
#define HI_LO(text, T, H, next, ...)                                                               \
    next(text ".hi", T, H, __VA_ARGS__) next(text ".lo", T, H, __VA_ARGS__)
#define CLAMP_WRAP(text, T, H, next, ...)                                                          \
    next(text ".clamp", T, H, __VA_ARGS__) next(text ".wrap", T, H, __VA_ARGS__)
#define EXTREME(text, T, H, next, ...)                                                             \
    next(text, T, H, __VA_ARGS__) next(text ".xorsign.abs", T, H, __VA_ARGS__)                     \
    next(text ".NaN", T, H, __VA_ARGS__) next(text ".NaN.xorsign.abs", T, H, __VA_ARGS__)
#define EQUALITY(text, T, H, next, ...)                                                            \
    next(text ".eq", T, H, __VA_ARGS__) next(text ".ne", T, H, __VA_ARGS__)
#define ORDER(text, T, H, next, ...) EQUALITY(text, T, H, next, __VA_ARGS__)                       \
    next(text ".lt", T, H, __VA_ARGS__) next(text ".le", T, H, __VA_ARGS__)                        \
    next(text ".gt", T, H, __VA_ARGS__) next(text ".ge", T, H, __VA_ARGS__)
#define UNSIGNED(text, T, H, next, ...) ORDER(text, T, H, next, __VA_ARGS__)                       \
    next(text ".lo", T, H, __VA_ARGS__) next(text ".ls", T, H, __VA_ARGS__)                        \
    next(text ".hi", T, H, __VA_ARGS__) next(text ".hs", T, H, __VA_ARGS__)
#define UNORDERED(text, T, H, next, ...) ORDER(text, T, H, next, __VA_ARGS__)                      \
    next(text ".equ", T, H, __VA_ARGS__) next(text ".neu", T, H, __VA_ARGS__)                      \
    next(text ".ltu", T, H, __VA_ARGS__) next(text ".leu", T, H, __VA_ARGS__)                      \
    next(text ".gtu", T, H, __VA_ARGS__) next(text ".geu", T, H, __VA_ARGS__)                      \
    next(text ".num", T, H, __VA_ARGS__) next(text ".nan", T, H, __VA_ARGS__)
#define LOGIC(text, T, H, next, ...) next(text ".ne.and", T, H, __VA_ARGS__)                       \
    next(text ".ne.or", T, H, __VA_ARGS__) next(text ".ne.xor", T, H, __VA_ARGS__)

// The last link knows the operands.
#define TWO(T, H) IN(T, H, 0), IN(T, H, 1)
#define UNARY(text, T, H, ...) FORM(H, text "." #T " %0, %1", IN(T, H, 0))
#define BINARY(text, T, H, ...) FORM(H, text "." #T " %0, %1, %2", TWO(T, H))
#define TERNARY(text, T, H, ...) FORM(H, text "." #T " %0, %1, %2, %3", TWO(T, H), IN(T, H, 2))
#define COUNT(text, T, H, ...) FORM(r, text "." #T " %0, %1", IN(T, H, 0))
#define SHIFT(text, T, H, ...) FORM(H, text "." #T " %0, %1, %2", IN(T, H, 0), IN(u32, r, 1))
#define EXTRACT(text, T, H, ...)                                                                   \
    FORM(H, text "." #T " %0, %1, %2, %3", IN(T, H, 0), IN(u32, r, 1), IN(u32, r, 2))
#define INSERT(text, T, H, ...)                                                                    \
    FORM(H, text "." #T " %0, %1, %2, %3, %4", IN(T, H, 0), IN(T, H, 2), IN(u32, r, 1), IN(u32, r, 2))
#define WIDE(text, T, H, W, WH) FORM(WH, "mul" text "." #T " %0, %1, %2", TWO(T, H))               \
    FORM(WH, "mad" text "." #T " %0, %1, %2, %3", TWO(T, H), IN(W, WH, 2))
#define TEST(text, T, H, ...) FORM(r, text "." #T " p, %1; selp.u32 %0, 1, 0, p", IN(T, H, 0))
#define SELECT(text, T, H, C) FORM(H, text "." #T "." #C " %0, %1, %2, %3", TWO(T, H), IN(C, r, 2))
#define FROM(text, T, H, S, SH) FORM(H, text "." #T "." #S " %0, %1", IN(S, SH, 0))
#define FROM_TWO(text, T, H, S) FORM(H, text "." #T "." #S " %0, %1, %2", TWO(S, r))
#define WORDS(text) FORM(r, text " %0, %1, %2, %3", TWO(u32, r), IN(u32, r, 2)) END(text)

// A sum with a carry coming in, and the carry that it leaves.
#define CARRY(text, T, H, operands)                                                                \
    FORM(H, "add.cc.u32 t, %4, %4; " text "." #T " %0, " operands, TWO(T, H), IN(T, H, 2), "r"(coin)) \
    FORM(r, "sub.cc.u32 t, %4, 0x80000000; .reg ." #T " x; " text "." #T " x, " operands           \
            "; addc.u32 %0, 0, 0", TWO(T, H), IN(T, H, 2), "r"(coin))

// `more` is the predicate that LOGIC's operation takes, or nothing.
#define COMPARE(H, text, T, TH) FORM(H, "setp.lt.s32 c, %3, 0; " text, TWO(T, TH), "r"(coin))
#define SET(text, T, H, R, RH, more) COMPARE(RH, text "." #R "." #T " %0, %1, %2" more, T, H)
#define SETP(text, T, H, more)                                                                     \
    COMPARE(r, text "." #T " p, %1, %2" more "; selp.u32 %0, 1, 0, p", T, H)
#define SETP_BOTH(text, T, H, more)                                                                \
    COMPARE(r, text "." #T " p|q, %1, %2" more "; selp.u32 t, 2, 0, q; selp.u32 %0, 1, 0, p; "     \
               "add.u32 %0, %0, t", T, H)
#define COMPARISONS(text, T, H, tests, flush, last, ...)                                           \
    tests(text, T, H, flush, last, __VA_ARGS__ "") LOGIC(text, T, H, flush, last, __VA_ARGS__ ", c") \
    LOGIC(text, T, H, flush, last, __VA_ARGS__ ", !c")
#define SETS(T, H, tests, flush, R, RH) COMPARISONS("set", T, H, tests, flush, SET, R, RH, )
#define PREDICATES(T, H, tests, flush, last) COMPARISONS("setp", T, H, tests, flush, last, ) END("setp." #T)

// What every type but the narrow floats has.
#define CHOICES(T, H, tests, flush)                                                                \
    PREDICATES(T, H, tests, flush, SETP_BOTH)                                                      \
    SETS(T, H, tests, flush, u32, r) SETS(T, H, tests, flush, s32, r)                              \
    SETS(T, H, tests, flush, f32, r) SETS(T, H, tests, flush, f16, h)                              \
    SETS(T, H, tests, AS_IS, bf16, h) END("set." #T)                                               \
    COMPARE(H, "selp." #T " %0, %1, %2, c", T, H)                                                  \
    SELECT("slct", T, H, s32) ALL("slct", T, H, FTZ, SELECT, f32)

#define BITS(T, H)                                                                                 \
    ALL("and", T, H, BINARY) ALL("or", T, H, BINARY) ALL("xor", T, H, BINARY)                      \
    ALL("not", T, H, UNARY) ALL("cnot", T, H, UNARY) ALL("shl", T, H, SHIFT) ALL("shr", T, H, SHIFT) \
    CHOICES(T, H, EQUALITY, AS_IS)
#define WORD_BITS(T, H)                                                                            \
    ALL("popc", T, H, COUNT) ALL("clz", T, H, COUNT) ALL("brev", T, H, UNARY) ALL("bfi", T, H, INSERT)
#define INTEGER(T, H, tests)                                                                       \
    ALL("add", T, H, BINARY) ALL("sub", T, H, BINARY) ALL("mul", T, H, HI_LO, BINARY)              \
    ALL("mad", T, H, HI_LO, TERNARY) ALL("sad", T, H, TERNARY) ALL("div", T, H, BINARY)            \
    ALL("rem", T, H, BINARY) ALL("min", T, H, BINARY) ALL("max", T, H, BINARY)                     \
    ALL("shr", T, H, SHIFT) CHOICES(T, H, tests, AS_IS)
#define WORD(T, H)                                                                                 \
    COUNT("bfind.shiftamt", T, H) ALL("bfind", T, H, COUNT) ALL("bfe", T, H, EXTRACT)              \
    CARRY("add.cc", T, H, "%1, %2") CARRY("addc.cc", T, H, "%1, %2") ALL("addc", T, H, CARRY, "%1, %2") \
    CARRY("sub.cc", T, H, "%1, %2") CARRY("subc.cc", T, H, "%1, %2") ALL("subc", T, H, CARRY, "%1, %2") \
    CARRY("mad.lo.cc", T, H, "%1, %2, %3") CARRY("mad.hi.cc", T, H, "%1, %2, %3")                  \
    CARRY("madc.lo.cc", T, H, "%1, %2, %3") CARRY("madc.hi.cc", T, H, "%1, %2, %3")                \
    ALL("madc", T, H, HI_LO, CARRY, "%1, %2, %3")
#define WORD32(T)                                                                                  \
    ALL("mul24", T, r, HI_LO, BINARY) ALL("mad24", T, r, HI_LO, TERNARY)                           \
    ALL("szext", T, r, CLAMP_WRAP, SHIFT) WORDS("dp4a.u32." #T) WORDS("dp4a.s32." #T)              \
    ALL("dp2a", T, r, HI_LO, DOT)
#define DOT(text, T, H, ...) TERNARY(text ".u32", T, H) TERNARY(text ".s32", T, H)
#define SIGNED(T, H, flush) ALL("abs", T, H, flush, UNARY) ALL("neg", T, H, flush, UNARY)

#define ARITHMETIC(T, H, modes, flush, clamp)                                                      \
    ALL("add", T, H, modes, flush, clamp, BINARY) ALL("sub", T, H, modes, flush, clamp, BINARY)    \
    ALL("mul", T, H, modes, flush, clamp, BINARY) SIGNED(T, H, flush)
#define EXTREMES(T, H, flush, kinds)                                                               \
    ALL("min", T, H, flush, kinds, BINARY) ALL("max", T, H, flush, kinds, BINARY)
#define REAL(T, H, flush, clamp, kinds)                                                            \
    ARITHMETIC(T, H, ROUNDED, flush, clamp) EXTREMES(T, H, flush, kinds)                           \
    ALL("fma", T, H, ROUNDED, flush, clamp, TERNARY) ALL("mad", T, H, ROUNDED, flush, clamp, TERNARY) \
    ALL("div", T, H, ROUNDED, flush, BINARY) ALL("rcp", T, H, ROUNDED, FTZ, UNARY)                 \
    ALL("sqrt", T, H, ROUNDED, flush, UNARY) ALL("copysign", T, H, BINARY)                         \
    TEST("testp.finite", T, H) TEST("testp.infinite", T, H) TEST("testp.number", T, H)             \
    TEST("testp.notanumber", T, H) TEST("testp.normal", T, H) TEST("testp.subnormal", T, H)        \
    END("testp." #T) CHOICES(T, H, UNORDERED, flush)
#define NARROW(T, H, flush, clamp, predicates)                                                     \
    ARITHMETIC(T, H, NEAREST, flush, clamp) EXTREMES(T, H, flush, EXTREME)                         \
    flush("fma.rn", T, H, RELU, TERNARY) ALL("fma.rn", T, H, flush, clamp, TERNARY)                \
    PREDICATES(T, H, UNORDERED, flush, predicates) SETS(T, H, UNORDERED, flush, T, H)              \
    SETS(T, H, UNORDERED, flush, u32, r) SETS(T, H, UNORDERED, flush, s32, r) END("set." #T)

// Conversions. CVT's chain ends in the type of the source.
#define CVT(T, H, S, SH, next, ...) next("cvt", T, H, __VA_ARGS__ FROM, S, SH)
#define TO_WORDS(S, SH, ...)                                                                       \
    CVT(u16, h, S, SH, __VA_ARGS__) CVT(s16, h, S, SH, __VA_ARGS__) CVT(u32, r, S, SH, __VA_ARGS__) \
    CVT(s32, r, S, SH, __VA_ARGS__) CVT(u64, l, S, SH, __VA_ARGS__) CVT(s64, l, S, SH, __VA_ARGS__) \
    END("cvt to integers from " #S)
#define TO_INTEGERS(S, SH, ...)                                                                    \
    CVT(u8, r, S, SH, __VA_ARGS__) CVT(s8, r, S, SH, __VA_ARGS__) TO_WORDS(S, SH, __VA_ARGS__)
#define TO(T, H, S, SH, ...) CVT(T, H, S, SH, __VA_ARGS__) END("cvt." #T "." #S)
#define FROM_INTEGER(S, SH)                                                                        \
    TO_INTEGERS(S, SH, AS_IS, ) TO(f16, h, S, SH, ROUNDED, SAT, )                                  \
    TO(f32, r, S, SH, ROUNDED, FTZ, SAT, ) TO(f64, l, S, SH, ROUNDED, SAT, )
#define FROM_WORD(S, SH) FROM_INTEGER(S, SH) TO(bf16, h, S, SH, ROUNDED, )
#define CLAMP(T, H, S, SH) FROM("cvt.sat", T, H, S, SH)
#define CLAMP_SIGNED(S, SH) CLAMP(u8, r, S, SH) CLAMP(u16, h, S, SH) CLAMP(u32, r, S, SH)          \
    CLAMP(u64, l, S, SH) END("cvt.sat from " #S)
#define CLAMP_WORD(S, SH) CLAMP(s8, r, S, SH) CLAMP(s16, h, S, SH)

// Where the approximations are exact: at zeros, infinities and NaNs, and under .ftz at denormals.
#define APPROXIMATIONS(flush)                                                                      \
    ALL("div.approx" flush, f32, r, BINARY) ALL("div.full" flush, f32, r, BINARY)                  \
    ALL("rcp.approx" flush, f32, r, UNARY) ALL("sqrt.approx" flush, f32, r, UNARY)                 \
    ALL("rsqrt.approx" flush, f32, r, UNARY) ALL("rsqrt.approx" flush, f64, l, UNARY)              \
    ALL("sin.approx" flush, f32, r, UNARY) ALL("cos.approx" flush, f32, r, UNARY)                  \
    ALL("lg2.approx" flush, f32, r, UNARY) ALL("ex2.approx" flush, f32, r, UNARY)

template <class Bits> __device__ void make_special(Bits *values, Bits infinity, Bits least, int n) {
    const Bits sign = ~(Bits(~0ULL) >> 1), kinds[] = {0, least, infinity, Bits(~sign)};
    for (int i = 0; i < 2; i++, n /= 4)
        values[i] = (values[i] & sign) | kinds[n % 4];
}

#define WIDTHS(Bits, bits, from)                                                                   \
    Bits of_u##bits[] = {(Bits)from[0], (Bits)from[1], (Bits)from[2]};                             \
    auto &of_s##bits = of_u##bits, &of_b##bits = of_u##bits;
#define PAIRS(T) const unsigned of_##T##x2[] = {in.T[0] | unsigned(in.T[1]) << 16,                 \
    in.T[1] | unsigned(in.T[2]) << 16, in.T[2] | unsigned(in.T[0]) << 16};

__device__ void evaluate(Table &table, const Operands &edges) {
    const int thread = blockIdx.x * blockDim.x + threadIdx.x;
    Operands in = harder(edges, thread);
    WIDTHS(unsigned short, 16, in.s32) WIDTHS(unsigned, 32, in.s32) WIDTHS(u64, 64, in.s64)
    PAIRS(f16) PAIRS(bf16)
    auto &of_u8 = of_u32, &of_s8 = of_u32, &of_u16x2 = of_u32, &of_s16x2 = of_u32;
    auto &of_f16 = in.f16, &of_bf16 = in.bf16;
    auto &of_f32 = in.f32;
    auto &of_f64 = in.f64;
    const unsigned coin = in.s32[0] ^ in.s32[2];
    unsigned short h;
    unsigned r;
    u64 l, digest = 0;

    BITS(b16, h) BITS(b32, r) BITS(b64, l) WORD_BITS(b32, r) WORD_BITS(b64, l)
    INTEGER(u16, h, UNSIGNED) INTEGER(u32, r, UNSIGNED) INTEGER(u64, l, UNSIGNED)
    INTEGER(s16, h, ORDER) INTEGER(s32, r, ORDER) INTEGER(s64, l, ORDER)
    SIGNED(s16, h, AS_IS) SIGNED(s32, r, AS_IS) SIGNED(s64, l, AS_IS)
    WORD(u32, r) WORD(s32, r) WORD(u64, l) WORD(s64, l) WORD32(u32) WORD32(s32)
    ALL(".wide", u16, h, WIDE, u32, r) ALL(".wide", s16, h, WIDE, s32, r)
    ALL(".wide", u32, r, WIDE, u64, l) ALL(".wide", s32, r, WIDE, s64, l)
    ALL("add.sat", s32, r, BINARY) ALL("sub.sat", s32, r, BINARY)
    WORDS("mad.hi.sat.s32") WORDS("mad24.hi.sat.s32") WORDS("fns.b32")
    ALL("add", u16x2, r, BINARY) ALL("add", s16x2, r, BINARY) EXTREMES(u16x2, r, AS_IS, PLAIN)
    EXTREMES(s16x2, r, AS_IS, RELU) ALL("min.relu", s32, r, BINARY) ALL("max.relu", s32, r, BINARY)
    ALL("bmsk", b32, r, CLAMP_WRAP, BINARY) ALL("shf.l", b32, r, CLAMP_WRAP, TERNARY)
    ALL("shf.r", b32, r, CLAMP_WRAP, TERNARY) WORDS("prmt.b32") WORDS("prmt.b32.f4e")
    WORDS("prmt.b32.b4e") WORDS("prmt.b32.rc8") WORDS("prmt.b32.ecl") WORDS("prmt.b32.ecr")
    WORDS("prmt.b32.rc16") WORDS("vadd.u32.u32.u32.add") WORDS("vabsdiff.u32.u32.u32.add")
    WORDS("vabsdiff2.u32.u32.u32.add") WORDS("vabsdiff4.u32.u32.u32.add")
    WORDS("vabsdiff4.u32.u32.u32") WORDS("vshl.u32.u32.u32.clamp.add")
    WORDS("vshr.u32.u32.u32.clamp.add")
    FORM(r, "lop3.b32 %0, %1, %2, %3, 0x1b", TWO(u32, r), IN(u32, r, 2)) END("lop3.b32")

    REAL(f32, r, FTZ, SAT, EXTREME) REAL(f64, l, AS_IS, PLAIN, PLAIN)
    NARROW(f16, h, FTZ, SAT, SETP) NARROW(f16x2, r, FTZ, SAT, SETP_BOTH)
    NARROW(bf16, h, AS_IS, PLAIN, SETP) NARROW(bf16x2, r, AS_IS, PLAIN, SETP_BOTH)
    SETS(f16, h, UNORDERED, FTZ, u16, h) SETS(f16, h, UNORDERED, AS_IS, bf16, h)
    SETS(bf16, h, UNORDERED, AS_IS, s16, h) END("set to 16 bits")

    FROM_INTEGER(u8, r) FROM_INTEGER(s8, r) FROM_WORD(u16, h) FROM_WORD(s16, h)
    FROM_WORD(u32, r) FROM_WORD(s32, r) FROM_WORD(u64, l) FROM_WORD(s64, l)
    CLAMP_SIGNED(s8, r) CLAMP(s8, r, s16, h) CLAMP_SIGNED(s16, h)
    CLAMP_WORD(s32, r) CLAMP_SIGNED(s32, r)
    CLAMP_WORD(s64, l) CLAMP(s32, r, s64, l) CLAMP_SIGNED(s64, l)
    CLAMP(s8, r, u8, r) CLAMP_WORD(u16, h) CLAMP(u8, r, u16, h) CLAMP_WORD(u32, r)
    CLAMP(u8, r, u32, r) CLAMP(u16, h, u32, r) CLAMP(s32, r, u32, r) CLAMP_WORD(u64, l)
    CLAMP(u8, r, u64, l) CLAMP(u16, h, u64, l) CLAMP(u32, r, u64, l) CLAMP(s32, r, u64, l)
    CLAMP(s64, l, u64, l) END("cvt.sat from unsigned")
    ALL("cvt.pack.sat", u16, r, FROM_TWO, s32) ALL("cvt.pack.sat", s16, r, FROM_TWO, s32)
    WORDS("cvt.pack.sat.u8.s32.b32") WORDS("cvt.pack.sat.s8.s32.b32")
    WORDS("cvt.pack.sat.u4.s32.b32") WORDS("cvt.pack.sat.s4.s32.b32")
    WORDS("cvt.pack.sat.u2.s32.b32") WORDS("cvt.pack.sat.s2.s32.b32")

    TO_INTEGERS(f16, h, WHOLE, SAT, ) TO_WORDS(bf16, h, WHOLE, )
    TO_INTEGERS(f32, r, WHOLE, FTZ, SAT, ) TO_INTEGERS(f64, l, WHOLE, SAT, )
    CVT(f16, h, f16, h, SAT, ) TO(f16, h, f16, h, WHOLE, SAT, )
    CVT(bf16, h, bf16, h, AS_IS, ) TO(bf16, h, bf16, h, WHOLE, )
    CVT(f32, r, f32, r, FTZ, SAT, ) TO(f32, r, f32, r, WHOLE, FTZ, SAT, )
    CVT(f64, l, f64, l, SAT, ) TO(f64, l, f64, l, WHOLE, SAT, )
    CVT(f16, h, bf16, h, AS_IS, ) TO(f16, h, bf16, h, ROUNDED, )
    CVT(bf16, h, f16, h, AS_IS, ) TO(bf16, h, f16, h, ROUNDED, )
    TO(f32, r, f16, h, FTZ, SAT, ) TO(f32, r, bf16, h, FTZ, ) TO(f64, l, f16, h, SAT, )
    TO(f64, l, bf16, h, AS_IS, ) TO(f64, l, f32, r, FTZ, SAT, ) TO(f32, r, f64, l, ROUNDED, FTZ, SAT, )
    TO(f16, h, f64, l, ROUNDED, SAT, ) TO(bf16, h, f64, l, ROUNDED, )
    CVT(f16, h, f32, r, RN_RZ, RELU, FINITE, ) TO(f16, h, f32, r, ROUNDED, FTZ, SAT, )
    CVT(bf16, h, f32, r, RN_RZ, RELU, FINITE, ) TO(bf16, h, f32, r, ROUNDED, FTZ, )
    ALL("cvt", f16x2, r, RN_RZ, RELU, FINITE, FROM_TWO, f32)
    ALL("cvt", bf16x2, r, RN_RZ, RELU, FINITE, FROM_TWO, f32)
    FINITE("cvt.rna", tf32, r, FROM, f32, r) TO(tf32, r, f32, r, RN_RZ, RELU, )

    make_special<unsigned short>(in.f16, 0x7c00, 0, thread);
    make_special<unsigned short>(in.bf16, 0x7f80, 0, thread);
    make_special<unsigned>(in.f32, 0x7f800000, 0, thread);
    make_special<u64>(in.f64, 0x7ffULL << 52, 0, thread);
    APPROXIMATIONS("") ALL("tanh.approx", f32, r, UNARY) ALL("tanh.approx", f16, h, UNARY)
    ALL("tanh.approx", bf16, h, UNARY) ALL("ex2.approx", f16, h, UNARY)
    make_special<unsigned short>(in.bf16, 0x7f80, 0x7f, thread);
    make_special<unsigned>(in.f32, 0x7f800000, 0x7fffff, thread);
    make_special<u64>(in.f64, 0x7ffULL << 52, 1ULL << 51, thread);
    APPROXIMATIONS(".ftz") ALL("rcp.approx.ftz", f64, l, UNARY) ALL("ex2.approx.ftz", bf16, h, UNARY)
}
