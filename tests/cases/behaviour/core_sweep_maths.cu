// The inexact functions on edge values: where each gives a zero, an infinity or a NaN, and its sign.
#include "sweep.h"

__device__ int kind(double value) {
    return isnan(value) ? 0 : (signbit(value) ? -1 : 1) * (isinf(value) ? 3 : value != 0 ? 2 : 1);
}

#define UNARY(name) ROW(kind(name##f(x))) ROW(kind(name(X)))
#define BINARY(name) ROW(kind(name##f(x, y))) ROW(kind(name(X, Y)))

__device__ void evaluate(Table &table, const Operands &in) {
    const float x = __uint_as_float(in.f32[0]), y = __uint_as_float(in.f32[1]);
    const float z = __uint_as_float(in.f32[2]);
    const double X = __longlong_as_double(in.f64[0]), Y = __longlong_as_double(in.f64[1]);
    const double Z = __longlong_as_double(in.f64[2]);
    const int n = (int)(in.s32[1] % 12) - 2;
    ROW(x) ROW(y) ROW(z) ROW(X) ROW(Y) ROW(Z) ROW(n)

    UNARY(sin) UNARY(cos) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinpi) UNARY(cospi)
    UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
    UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10)
    UNARY(log1p) UNARY(cbrt) UNARY(rcbrt) UNARY(rsqrt) UNARY(lgamma) UNARY(tgamma)
    UNARY(erf) UNARY(erfc) UNARY(erfcx) UNARY(erfinv) UNARY(erfcinv)
    UNARY(normcdf) UNARY(normcdfinv)
    UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1)
    BINARY(atan2) ROW(kind(tanf(x))) ROW(kind(powf(x, y))) ROW(kind(hypotf(x, y)))
    ROW(kind(jn(n, fabs(X) + 1))) ROW(kind(ynf(n, x)))
    ROW(kind(pow(x / 4, n))) ROW(sizeof pow(x, n))

    // At the very ends of the range, an error of one place decides the kind, so these stay inside.
    const double A = X / 4, B = Y / 4, C = Z / 4;
    ROW(kind(tan(A))) ROW(kind(pow(A, n))) ROW(kind(hypot(A, B)))
    ROW(kind(rhypot(A, B))) ROW(kind(norm3d(A, B, C))) ROW(kind(rnorm3df(x / 4, y / 4, z / 4)))

    ROW(kind(__tanhf(x))) ROW(kind(__expf(x))) ROW(kind(__exp10f(x))) ROW(kind(__powf(x, 3)))
    ROW(kind(__logf(x))) ROW(kind(__log2f(x))) ROW(kind(__log10f(x))) ROW(kind(__fdividef(x, y)))
}
