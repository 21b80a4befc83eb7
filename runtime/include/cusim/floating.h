/* Floating-point intrinsics: stated rounding, conversions, and the fast approximations. */
#ifndef CUSIM_FLOATING_H
#define CUSIM_FLOATING_H
#pragma clang system_header

#include "traits.h"

/* What -ftz=true adds to an instruction on floats. */
#ifdef CUSIM_FLUSH_DENORMALS
#define CUSIM_FTZ ".ftz"
#else
#define CUSIM_FTZ ""
#endif

/* An instruction with a stated rounding is never fused with its neighbour. */
#define CUSIM_ARITHMETIC(prefix, Real, mode, rounded)                                              \
    CUSIM_INSTRUCTION2(Real, prefix##add_##mode, "add" rounded, Real, Real)                        \
    CUSIM_INSTRUCTION2(Real, prefix##sub_##mode, "sub" rounded, Real, Real)                        \
    CUSIM_INSTRUCTION2(Real, prefix##mul_##mode, "mul" rounded, Real, Real)                        \
    CUSIM_INSTRUCTION2(Real, prefix##div_##mode, "div" rounded, Real, Real)                        \
    CUSIM_INSTRUCTION1(Real, prefix##rcp_##mode, "rcp" rounded, Real)                              \
    CUSIM_INSTRUCTION1(Real, prefix##sqrt_##mode, "sqrt" rounded, Real)

#define CUSIM_TO_INTEGERS(Real, mode, rounding, ftz, real)                                         \
    CUSIM_INSTRUCTION1(int, __##Real##2int_##mode, "cvt" rounding "i" ftz ".s32" real, Real)       \
    CUSIM_INSTRUCTION1(unsigned, __##Real##2uint_##mode, "cvt" rounding "i" ftz ".u32" real, Real) \
    CUSIM_INSTRUCTION1(__cusim_s64, __##Real##2ll_##mode, "cvt" rounding "i" ftz ".s64" real,      \
                       Real)                                                                       \
    CUSIM_INSTRUCTION1(__cusim_u64, __##Real##2ull_##mode, "cvt" rounding "i" ftz ".u64" real,     \
                       Real)                                                                       \
    CUSIM_INSTRUCTION1(Real, __ll2##Real##_##mode, "cvt" rounding real ".s64", __cusim_s64)        \
    CUSIM_INSTRUCTION1(Real, __ull2##Real##_##mode, "cvt" rounding real ".u64", __cusim_u64)

#define CUSIM_ROUNDED(mode, rounding)                                                              \
    CUSIM_ARITHMETIC(__f, float, mode, rounding CUSIM_FTZ ".f32")                                  \
    CUSIM_ARITHMETIC(__d, double, mode, rounding ".f64")                                           \
    CUSIM_INSTRUCTION3(float, __fmaf_##mode, "fma" rounding CUSIM_FTZ ".f32", float, float, float) \
    CUSIM_INSTRUCTION3(float, __fmaf_ieee_##mode, "fma" rounding ".f32", float, float, float)      \
    CUSIM_INSTRUCTION3(double, __fma_##mode, "fma" rounding ".f64", double, double, double)        \
    CUSIM_TO_INTEGERS(float, mode, rounding, CUSIM_FTZ, ".f32")                                    \
    CUSIM_TO_INTEGERS(double, mode, rounding, "", ".f64")                                          \
    CUSIM_INSTRUCTION1(float, __int2float_##mode, "cvt" rounding ".f32.s32", int)                  \
    CUSIM_INSTRUCTION1(float, __uint2float_##mode, "cvt" rounding ".f32.u32", unsigned)            \
    CUSIM_INSTRUCTION1(float, __double2float_##mode, "cvt" rounding CUSIM_FTZ ".f32.f64", double)
CUSIM_ROUNDED(rn, ".rn")
CUSIM_ROUNDED(rz, ".rz")
CUSIM_ROUNDED(ru, ".rp")
CUSIM_ROUNDED(rd, ".rm")
#undef CUSIM_ROUNDED
#undef CUSIM_TO_INTEGERS
#undef CUSIM_ARITHMETIC

CUSIM_INSTRUCTION1(double, __int2double_rn, "cvt.rn.f64.s32", int)
CUSIM_INSTRUCTION1(double, __uint2double_rn, "cvt.rn.f64.u32", unsigned)
CUSIM_INSTRUCTION1(float, __frsqrt_rn, "lib.rsqrt.f32", float)
CUSIM_INSTRUCTION1(float, __saturatef, "cvt" CUSIM_FTZ ".sat.f32.f32", float)

#define CUSIM_REINTERPRET(To, name, From)                                                          \
    CUSIM_DEVICE To name(From x) {                                                                 \
        return __builtin_bit_cast(To, x);                                                          \
    }
CUSIM_REINTERPRET(int, __float_as_int, float)
CUSIM_REINTERPRET(unsigned, __float_as_uint, float)
CUSIM_REINTERPRET(float, __int_as_float, int)
CUSIM_REINTERPRET(float, __uint_as_float, unsigned)
CUSIM_REINTERPRET(long long, __double_as_longlong, double)
CUSIM_REINTERPRET(double, __longlong_as_double, long long)
#undef CUSIM_REINTERPRET

CUSIM_DEVICE int __double2hiint(double x) {
    return __double_as_longlong(x) >> 32;
}

CUSIM_DEVICE int __double2loint(double x) {
    return __double_as_longlong(x);
}

CUSIM_DEVICE double __hiloint2double(int high, int low) {
    return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}

/* The special function unit has these; the other fast functions are built from them. */
CUSIM_INSTRUCTION1(float, __sinf, "sin.approx" CUSIM_FTZ ".f32", float)
CUSIM_INSTRUCTION1(float, __cosf, "cos.approx" CUSIM_FTZ ".f32", float)
CUSIM_INSTRUCTION1(float, __tanhf, "tanh.approx.f32", float)
CUSIM_INSTRUCTION1(float, __log2f, "lg2.approx" CUSIM_FTZ ".f32", float)
CUSIM_INSTRUCTION1(float, __exp2f, "ex2.approx" CUSIM_FTZ ".f32", float)
CUSIM_INSTRUCTION2(float, __fdividef, "div.approx" CUSIM_FTZ ".f32", float, float)

CUSIM_DEVICE float __expf(float x) {
    return __exp2f(x * 1.44269504f);
}

CUSIM_DEVICE float __exp10f(float x) {
    return __exp2f(x * 3.32192809f);
}

CUSIM_DEVICE float __logf(float x) {
    return __log2f(x) * 0.693147181f;
}

CUSIM_DEVICE float __log10f(float x) {
    return __log2f(x) * 0.301029996f;
}

CUSIM_DEVICE float __powf(float x, float y) {
    return __exp2f(y * __log2f(x));
}

CUSIM_DEVICE float __tanf(float x) {
    return __fdividef(__sinf(x), __cosf(x));
}

CUSIM_DEVICE void __sincosf(float x, float *sine, float *cosine) {
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

/* Under -use_fast_math these stand for the exact functions: an overload with enable_if wins. */
#ifdef CUSIM_FAST_MATHS
#define CUSIM_FAST(Result, name, parameters, arguments)                                            \
    CUSIM_DEVICE Result name parameters __attribute__((enable_if(true, ""))) {                     \
        return __##name arguments;                                                                 \
    }
CUSIM_FAST(float, sinf, (float x), (x))
CUSIM_FAST(float, cosf, (float x), (x))
CUSIM_FAST(float, tanf, (float x), (x))
CUSIM_FAST(float, tanhf, (float x), (x))
CUSIM_FAST(float, expf, (float x), (x))
CUSIM_FAST(float, exp2f, (float x), (x))
CUSIM_FAST(float, exp10f, (float x), (x))
CUSIM_FAST(float, logf, (float x), (x))
CUSIM_FAST(float, log2f, (float x), (x))
CUSIM_FAST(float, log10f, (float x), (x))
CUSIM_FAST(float, powf, (float x, float y), (x, y))
#undef CUSIM_FAST
#endif

#endif
