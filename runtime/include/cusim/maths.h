/*
 * The maths library under its C names: sinf for float, sin for double. What PTX can do itself is a
 * builtin, which the optimiser understands. The rest are the simulator's "lib" instructions.
 */
#ifndef CUSIM_MATHS_H
#define CUSIM_MATHS_H
#pragma clang system_header

#include "floating.h"
#include "integer.h"

/* The functions that are one instruction each, by their number of arguments. */
/* clang-format off */
#define CUSIM_BUILTINS1(ROW)                                                                       \
    ROW(ceil) ROW(fabs) ROW(floor) ROW(nearbyint) ROW(rint) ROW(sqrt) ROW(trunc)
#define CUSIM_BUILTINS2(ROW)                                                                       \
    ROW(copysign) ROW(fmax) ROW(fmin)
#define CUSIM_ROUTINES1(ROW)                                                                       \
    ROW(acos) ROW(acosh) ROW(asin) ROW(asinh) ROW(atan) ROW(atanh) ROW(cbrt) ROW(cos) ROW(cosh)    \
    ROW(erf) ROW(erfc) ROW(exp) ROW(exp2) ROW(expm1) ROW(lgamma) ROW(log) ROW(log10) ROW(log1p)    \
    ROW(log2) ROW(logb) ROW(round) ROW(sin) ROW(sinh) ROW(tan) ROW(tanh) ROW(tgamma)
#define CUSIM_ROUTINES2(ROW)                                                                       \
    ROW(atan2) ROW(fdim) ROW(fmod) ROW(hypot) ROW(nextafter) ROW(pow) ROW(remainder)
/* Those that standard C++ lacks. */
#define CUSIM_EXTENSIONS1(ROW)                                                                     \
    ROW(cospi) ROW(cyl_bessel_i0) ROW(cyl_bessel_i1) ROW(erfcinv) ROW(erfcx) ROW(erfinv)           \
    ROW(exp10) ROW(j0) ROW(j1) ROW(normcdf) ROW(normcdfinv) ROW(rcbrt) ROW(sinpi) ROW(y0)          \
    ROW(y1)
/* clang-format on */

#define CUSIM_DEFINE(name)                                                                         \
    CUSIM_DEVICE float name##f(float x) {                                                          \
        return __builtin_##name##f(x);                                                             \
    }                                                                                              \
    CUSIM_DEVICE double name(double x) {                                                           \
        return __builtin_##name(x);                                                                \
    }
CUSIM_BUILTINS1(CUSIM_DEFINE)
#undef CUSIM_DEFINE

#define CUSIM_DEFINE(name)                                                                         \
    CUSIM_DEVICE float name##f(float x, float y) {                                                 \
        return __builtin_##name##f(x, y);                                                          \
    }                                                                                              \
    CUSIM_DEVICE double name(double x, double y) {                                                 \
        return __builtin_##name(x, y);                                                             \
    }
CUSIM_BUILTINS2(CUSIM_DEFINE)
#undef CUSIM_DEFINE

#define CUSIM_DEFINE(name)                                                                         \
    CUSIM_INSTRUCTION1(float, name##f, "lib." #name CUSIM_FTZ ".f32", float)                       \
    CUSIM_INSTRUCTION1(double, name, "lib." #name ".f64", double)
CUSIM_ROUTINES1(CUSIM_DEFINE)
CUSIM_EXTENSIONS1(CUSIM_DEFINE)
#undef CUSIM_DEFINE

#define CUSIM_DEFINE(name)                                                                         \
    CUSIM_INSTRUCTION2(float, name##f, "lib." #name CUSIM_FTZ ".f32", float, float)                \
    CUSIM_INSTRUCTION2(double, name, "lib." #name ".f64", double, double)
CUSIM_ROUTINES2(CUSIM_DEFINE)
#undef CUSIM_DEFINE

CUSIM_INSTRUCTION1(float, rsqrtf, "rsqrt.approx" CUSIM_FTZ ".f32", float)
CUSIM_INSTRUCTION1(double, rsqrt, "rsqrt.approx.f64", double)

/* The rest, for one precision: `f` is the suffix of its names, `type` that of its instructions. */
#define CUSIM_DEFINE(Real, f, type)                                                                \
    CUSIM_INSTRUCTION1(int, ilogb##f, "lib.ilogb" type, Real)                                      \
    CUSIM_INSTRUCTION2(Real, ldexp##f, "lib.ldexp" type, Real, int)                                \
    CUSIM_INSTRUCTION2(Real, jn##f, "lib.jn" type, int, Real)                                      \
    CUSIM_INSTRUCTION2(Real, yn##f, "lib.yn" type, int, Real)                                      \
    CUSIM_INSTRUCTION2(int, __cusim_quotient, "lib.quotient" type, Real, Real)                     \
    CUSIM_DEVICE Real fma##f(Real x, Real y, Real z) {                                             \
        return __builtin_fma##f(x, y, z);                                                          \
    }                                                                                              \
    CUSIM_DEVICE Real nan##f(const char *) {                                                       \
        return __builtin_nan##f("");                                                               \
    }                                                                                              \
    CUSIM_DEVICE Real scalbn##f(Real x, int exponent) {                                            \
        return ldexp##f(x, exponent);                                                              \
    }                                                                                              \
    CUSIM_DEVICE Real scalbln##f(Real x, long exponent) {                                          \
        return ldexp##f(x, max(-4096L, min(exponent, 4096L)));                                     \
    }                                                                                              \
    CUSIM_DEVICE long long llrint##f(Real x) {                                                     \
        return __##Real##2ll_rn(x);                                                                \
    }                                                                                              \
    CUSIM_DEVICE long long llround##f(Real x) {                                                    \
        return __##Real##2ll_rz(round##f(x));                                                      \
    }                                                                                              \
    CUSIM_DEVICE long lrint##f(Real x) {                                                           \
        return llrint##f(x);                                                                       \
    }                                                                                              \
    CUSIM_DEVICE long lround##f(Real x) {                                                          \
        return llround##f(x);                                                                      \
    }                                                                                              \
    CUSIM_DEVICE Real frexp##f(Real x, int *exponent) {                                            \
        int power = x != 0 && __builtin_isfinite(x) ? ilogb##f(x) + 1 : 0;                         \
        *exponent = power;                                                                         \
        return ldexp##f(x, -power);                                                                \
    }                                                                                              \
    CUSIM_DEVICE Real modf##f(Real x, Real *whole) {                                               \
        *whole = trunc##f(x);                                                                      \
        Real part = __builtin_isinf(x) ? 0 : x - trunc##f(x);                                      \
        return x == x ? copysign##f(part, x) : part;                                               \
    }                                                                                              \
    CUSIM_DEVICE Real remquo##f(Real x, Real y, int *quotient) {                                   \
        *quotient = __cusim_quotient(x, y);                                                        \
        return remainder##f(x, y);                                                                 \
    }                                                                                              \
    CUSIM_DEVICE void sincos##f(Real x, Real *sine, Real *cosine) {                                \
        *sine = sin##f(x);                                                                         \
        *cosine = cos##f(x);                                                                       \
    }                                                                                              \
    CUSIM_DEVICE void sincospi##f(Real x, Real *sine, Real *cosine) {                              \
        *sine = sinpi##f(x);                                                                       \
        *cosine = cospi##f(x);                                                                     \
    }                                                                                              \
    CUSIM_DEVICE Real norm3d##f(Real x, Real y, Real z) {                                          \
        return hypot(hypot((double)x, y), z);                                                      \
    }                                                                                              \
    CUSIM_DEVICE Real norm4d##f(Real x, Real y, Real z, Real w) {                                  \
        return hypot(hypot((double)x, y), hypot((double)z, w));                                    \
    }                                                                                              \
    CUSIM_DEVICE Real norm##f(int count, const Real *coordinates) {                                \
        double length = 0;                                                                         \
        for (int i = 0; i < count; i++)                                                            \
            length = hypot(length, coordinates[i]);                                                \
        return length;                                                                             \
    }                                                                                              \
    CUSIM_DEVICE Real rhypot##f(Real x, Real y) {                                                  \
        return 1 / hypot((double)x, y);                                                            \
    }                                                                                              \
    CUSIM_DEVICE Real rnorm3d##f(Real x, Real y, Real z) {                                         \
        return 1 / norm3d##f(x, y, z);                                                             \
    }                                                                                              \
    CUSIM_DEVICE Real rnorm4d##f(Real x, Real y, Real z, Real w) {                                 \
        return 1 / norm4d##f(x, y, z, w);                                                          \
    }                                                                                              \
    CUSIM_DEVICE Real rnorm##f(int count, const Real *coordinates) {                               \
        return 1 / norm##f(count, coordinates);                                                    \
    }                                                                                              \
    CUSIM_DEVICE Real fdivide##f(Real x, Real y) {                                                 \
        return x / y;                                                                              \
    }
CUSIM_DEFINE(float, f, ".f32")
CUSIM_DEFINE(double, , ".f64")
#undef CUSIM_DEFINE

/* The C library's own names for the classes of numbers. */
#define CUSIM_DEFINE(name, test)                                                                   \
    CUSIM_DEVICE int name##f(float x) {                                                            \
        return test(x);                                                                            \
    }                                                                                              \
    CUSIM_DEVICE int name(double x) {                                                              \
        return test(x);                                                                            \
    }
CUSIM_DEFINE(__finite, __builtin_isfinite)
CUSIM_DEFINE(__isinf, __builtin_isinf)
CUSIM_DEFINE(__isnan, __builtin_isnan)
CUSIM_DEFINE(__signbit, __builtin_signbit)
#undef CUSIM_DEFINE

/* clang calls these for std::complex. They make no effort to recover an infinity from NaNs. */
#define CUSIM_DEFINE(Real, multiply, divide)                                                       \
    extern "C" __device__ CUSIM_INLINE _Complex Real multiply(Real a, Real b, Real c, Real d) {    \
        return {a * c - b * d, a * d + b * c};                                                     \
    }                                                                                              \
    extern "C" __device__ CUSIM_INLINE _Complex Real divide(Real a, Real b, Real c, Real d) {      \
        Real size = (Real)fmax(fabs(c), fabs(d)), x = c / size, y = d / size;                      \
        Real scale = c * x + d * y;                                                                \
        return {(a * x + b * y) / scale, (b * x - a * y) / scale};                                 \
    }
CUSIM_DEFINE(float, __mulsc3, __divsc3)
CUSIM_DEFINE(double, __muldc3, __divdc3)
#undef CUSIM_DEFINE

#endif
