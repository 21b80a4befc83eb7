/* The functions that CUDA adds to the host's maths library. libcusim computes them. */
#ifndef CUSIM_MATHS_HOST_H
#define CUSIM_MATHS_HOST_H

/* clang-format off */
#define CUSIM_HOST_ROUTINES(ROW)                                                                   \
    ROW(cospi) ROW(erfcinv) ROW(erfcx) ROW(erfinv) ROW(normcdf) ROW(normcdfinv) ROW(rcbrt)         \
    ROW(sinpi)
/* clang-format on */

#ifdef __CUDA__
#pragma clang system_header

#include "traits.h"

#include <math.h>

/* They are replaceable because newer C libraries have some of them. */
#define CUSIM_HOST CUSIM_REPLACEABLE static __host__ CUSIM_INLINE
#define CUSIM_PRECISIONS(name, value)                                                              \
    CUSIM_HOST double name(double x) {                                                             \
        return value;                                                                              \
    }                                                                                              \
    CUSIM_HOST float name(float x) {                                                               \
        return value;                                                                              \
    }                                                                                              \
    CUSIM_HOST float name##f(float x) {                                                            \
        return value;                                                                              \
    }
#define CUSIM_DEFINE(name)                                                                         \
    extern "C" double __cusim_##name(double x);                                                    \
    CUSIM_PRECISIONS(name, __cusim_##name(x))
CUSIM_HOST_ROUTINES(CUSIM_DEFINE)
CUSIM_PRECISIONS(rsqrt, 1 / sqrt((double)x))
#undef CUSIM_DEFINE
#undef CUSIM_PRECISIONS

#define CUSIM_DEFINE(name, Real, sine_of, cosine_of)                                               \
    CUSIM_HOST void name(Real x, Real *sine, Real *cosine) {                                       \
        *sine = sine_of(x);                                                                        \
        *cosine = cosine_of(x);                                                                    \
    }
CUSIM_DEFINE(sincos, float, sinf, cosf)
CUSIM_DEFINE(sincospi, double, sinpi, cospi)
CUSIM_DEFINE(sincospi, float, sinpif, cospif)
CUSIM_DEFINE(sincospif, float, sinpif, cospif)
#undef CUSIM_DEFINE
#undef CUSIM_HOST
#endif

#endif
