/* Complex numbers as pairs of floats or doubles, for host and device. Usable from C. */
#ifndef CUSIM_CUCOMPLEX_H
#define CUSIM_CUCOMPLEX_H

#include "vector_functions.h"

#include <math.h>

/* Division scales by the divisor's size first, so that squaring it cannot overflow. */
#define CUSIM_COMPLEX(Complex, Real, f)                                                            \
    typedef Real##2 Complex;                                                                       \
    CUSIM_HOST_DEVICE Complex make_##Complex(Real real, Real imaginary) {                          \
        return make_##Real##2(real, imaginary);                                                    \
    }                                                                                              \
    CUSIM_HOST_DEVICE Real cuCreal##f(Complex z) {                                                 \
        return z.x;                                                                                \
    }                                                                                              \
    CUSIM_HOST_DEVICE Real cuCimag##f(Complex z) {                                                 \
        return z.y;                                                                                \
    }                                                                                              \
    CUSIM_HOST_DEVICE Real cuCabs##f(Complex z) {                                                  \
        return hypot##f(z.x, z.y);                                                                 \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuConj##f(Complex z) {                                               \
        return make_##Complex(z.x, -z.y);                                                          \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuCadd##f(Complex z, Complex w) {                                    \
        return make_##Complex(z.x + w.x, z.y + w.y);                                               \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuCsub##f(Complex z, Complex w) {                                    \
        return make_##Complex(z.x - w.x, z.y - w.y);                                               \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuCmul##f(Complex z, Complex w) {                                    \
        return make_##Complex(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x);                       \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuCfma##f(Complex z, Complex w, Complex addend) {                    \
        return cuCadd##f(cuCmul##f(z, w), addend);                                                 \
    }                                                                                              \
    CUSIM_HOST_DEVICE Complex cuCdiv##f(Complex z, Complex w) {                                    \
        Real size = fabs##f(w.x) + fabs##f(w.y);                                                   \
        Complex unit = make_##Complex(w.x / size, w.y / size);                                     \
        Complex product = cuCmul##f(make_##Complex(z.x / size, z.y / size), cuConj##f(unit));      \
        Real square = unit.x * unit.x + unit.y * unit.y;                                           \
        return make_##Complex(product.x / square, product.y / square);                             \
    }
CUSIM_COMPLEX(cuFloatComplex, float, f)
CUSIM_COMPLEX(cuDoubleComplex, double, )
#undef CUSIM_COMPLEX

typedef cuFloatComplex cuComplex;

CUSIM_HOST_DEVICE cuComplex make_cuComplex(float real, float imaginary) {
    return make_cuFloatComplex(real, imaginary);
}

CUSIM_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
    return make_cuDoubleComplex(z.x, z.y);
}

CUSIM_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return make_cuFloatComplex((float)z.x, (float)z.y);
}

#endif
