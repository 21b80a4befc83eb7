/* The elementary functions, for a warp at a time, in the widest vectors that SLEEF has here. */
#ifndef SIM_MATHS_ELEMENTARY_H
#define SIM_MATHS_ELEMENTARY_H

#include "sim/maths/bits.h"

#include <sleef.h>

enum { MATHS_LANES = 32 };

#if defined(__AVX512F__)
typedef __m512 MathsFloats;
typedef __m512d MathsDoubles;
#define SLEEF32(name, accuracy) Sleef_cinz_##name##f16_##accuracy##avx512fnofma
#define SLEEF64(name, accuracy) Sleef_cinz_##name##d8_##accuracy##avx512fnofma
#elif defined(__AVX__)
typedef __m256 MathsFloats;
typedef __m256d MathsDoubles;
#define SLEEF32(name, accuracy) Sleef_cinz_##name##f8_##accuracy##avx
#define SLEEF64(name, accuracy) Sleef_cinz_##name##d4_##accuracy##avx
#elif defined(__SSE2__)
typedef __m128 MathsFloats;
typedef __m128d MathsDoubles;
#define SLEEF32(name, accuracy) Sleef_cinz_##name##f4_##accuracy##sse2
#define SLEEF64(name, accuracy) Sleef_cinz_##name##d2_##accuracy##sse2
#elif defined(__aarch64__)
typedef float32x4_t MathsFloats;
typedef float64x2_t MathsDoubles;
#define SLEEF32(name, accuracy) Sleef_cinz_##name##f4_##accuracy##advsimdnofma
#define SLEEF64(name, accuracy) Sleef_cinz_##name##d2_##accuracy##advsimdnofma
#else
typedef float MathsFloats;
typedef double MathsDoubles;
#define SLEEF32(name, accuracy) Sleef_cinz_##name##f1_##accuracy##purec
#define SLEEF64(name, accuracy) Sleef_cinz_##name##d1_##accuracy##purec
#endif

/* Sets out[lane] to `finished` of result[lane], which `call` computes from vectors x and y. */
#define MATHS_EACH_VECTOR(Real, Vector, first, second, call, finished)                             \
    Real result[MATHS_LANES];                                                                      \
    for (size_t lane = 0; lane < MATHS_LANES; lane += sizeof(Vector) / sizeof(Real)) {             \
        Vector x, y;                                                                               \
        memcpy(&x, (first) + lane, sizeof x);                                                      \
        memcpy(&y, (second) + lane, sizeof y);                                                     \
        x = call;                                                                                  \
        memcpy(result + lane, &x, sizeof x);                                                       \
    }                                                                                              \
    for (size_t lane = 0; lane < MATHS_LANES; lane++)                                              \
        result[lane] = finished;                                                                   \
    memcpy(out, result, sizeof result)

/* Defines maths_NAME_f32 and maths_NAME_f64. The accuracy u10 is 1.0 units in the last place. */
#define MATHS_UNARY(name, accuracy)                                                                \
    static inline void maths_##name##_f32(float *out, const float *a) {                            \
        MATHS_EACH_VECTOR(float, MathsFloats, a, a, SLEEF32(name, accuracy)(x),                    \
                          maths_result32(result[lane]));                                           \
    }                                                                                              \
    static inline void maths_##name##_f64(double *out, const double *a) {                          \
        MATHS_EACH_VECTOR(double, MathsDoubles, a, a, SLEEF64(name, accuracy)(x),                  \
                          maths_result64(result[lane], a[lane]));                                  \
    }

#define MATHS_BINARY(name, accuracy)                                                               \
    static inline void maths_##name##_f32(float *out, const float *a, const float *b) {            \
        MATHS_EACH_VECTOR(float, MathsFloats, a, b, SLEEF32(name, accuracy)(x, y),                 \
                          maths_result32(result[lane]));                                           \
    }                                                                                              \
    static inline void maths_##name##_f64(double *out, const double *a, const double *b) {         \
        MATHS_EACH_VECTOR(double, MathsDoubles, a, b, SLEEF64(name, accuracy)(x, y),               \
                          maths_result64(result[lane], isnan(a[lane]) ? a[lane] : b[lane]));       \
    }

MATHS_UNARY(acos, u10)
MATHS_UNARY(asin, u10)
MATHS_UNARY(atan, u10)
MATHS_UNARY(atanh, u10)
MATHS_UNARY(cbrt, u10)
MATHS_UNARY(cos, u10)
MATHS_UNARY(erf, u10)
MATHS_UNARY(erfc, u15)
MATHS_UNARY(exp, u10)
MATHS_UNARY(exp10, u10)
MATHS_UNARY(exp2, u10)
MATHS_UNARY(expm1, u10)
MATHS_UNARY(lgamma, u10)
MATHS_UNARY(log, u10)
MATHS_UNARY(log10, u10)
MATHS_UNARY(log2, u10)
MATHS_UNARY(sin, u10)
MATHS_UNARY(tan, u10)
MATHS_UNARY(tanh, u10)
MATHS_BINARY(atan2, u10)
MATHS_BINARY(hypot, u05)
MATHS_BINARY(pow, u10)

#endif
