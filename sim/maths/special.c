/* Functions that SLEEF lacks, or has for only part of their domain. */
#include "sim/maths/special.h"

#include "sim/maths/scalar.h"

/* Beyond these, 1 is negligible beside x, or x beside 1. */
static const double LARGE = 0x1p60, SMALL = 0x1p-60;

double maths_acosh(double x) {
    return x > LARGE ? SCALAR(log)(x) + M_LN2 : SCALAR(acosh)(x);
}

double maths_asinh(double x) {
    if (fabs(x) > LARGE)
        return copysign(SCALAR(log)(fabs(x)) + M_LN2, x);
    return fabs(x) < SMALL ? x : SCALAR(asinh)(x);
}

double maths_log1p(double x) {
    return x > LARGE ? SCALAR(log)(x) : fabs(x) < SMALL ? x : SCALAR(log1p)(x);
}

/* exp(x) / 2, which is finite a little further than exp(x). */
static double half_exp(double x) {
    double root = SCALAR(exp)(x / 2);
    return root / 2 * root;
}

double maths_cosh(double x) {
    return fabs(x) > 709 ? half_exp(fabs(x)) : SCALAR(cosh)(x);
}

double maths_sinh(double x) {
    return fabs(x) > 709 ? copysign(half_exp(fabs(x)), x) : SCALAR(sinh)(x);
}

double maths_cospi(double x) {
    return Sleef_cinz_cospid1_u05purec(fmod(x, 2)) + 0.0;
}

double maths_sinpi(double x) {
    double sine = Sleef_cinz_sinpid1_u05purec(fmod(x, 2));
    return sine == 0 ? copysign(0, x) : sine;
}

double maths_rcbrt(double x) {
    return 1 / SCALAR(cbrt)(x);
}

/* Far to the left it underflows, but still changes sign at each pole. */
double maths_tgamma(double x) {
    double gamma = SCALAR(tgamma)(x);
    return gamma == 0 ? copysign(0, maths_sinpi(x)) : gamma;
}

double maths_erfcx(double x) {
    double square = x * x;
    if (x > 25) {
        double sum = 1;
        for (int k = 8; k > 0; k--)
            sum = 1 - sum * (k - 0.5) / square;
        return sum / SQRT_PI / x;
    }
    if (x < -27)
        return INFINITY;
    /* exp magnifies the rounding error of the square, so that error is put back. */
    return SCALAR(exp)(square) * (SCALAR_ERFC(x) * (1 + fma(x, x, -square)));
}

double maths_normcdf(double x) {
    if (fabs(x) > 40)
        return x > 0;
    /* Likewise for x / sqrt(2), in the tail, where the logarithm of erfc has slope -2z. */
    const double root_half_error = -4.8336466567264565e-17;
    double z = -x * M_SQRT1_2, error = fma(-x, M_SQRT1_2, -z) - x * root_half_error;
    return SCALAR_ERFC(z) / 2 * (z > 1 ? 1 - 2 * z * error : 1);
}

enum { NEWTON_STEPS = 6 };

/* The inverse of erf for |y| <= 1/2, by Newton's method. */
static double invert_centre(double y) {
    double x = y * (SQRT_PI / 2);
    for (int step = 0; step < NEWTON_STEPS && fabs(y) > 0x1p-30; step++)
        x -= (SCALAR(erf)(x) - y) * (SQRT_PI / 2) * SCALAR(exp)(x * x);
    return x;
}

/* The inverse of erfc for y <= 1/2, by Newton's method on its logarithm, which cannot underflow. */
static double invert_tail(double y) {
    if (y == 0)
        return INFINITY;
    double logarithm = SCALAR(log)(y), x = sqrt(-logarithm);
    for (int step = 0; step < NEWTON_STEPS; step++) {
        double scaled = maths_erfcx(x);
        x += (SCALAR(log)(scaled) - fma(x, x, logarithm)) * scaled * (SQRT_PI / 2);
    }
    return x;
}

double maths_erfinv(double x) {
    return fabs(x) <= 0.5 ? invert_centre(x) : copysign(invert_tail(1 - fabs(x)), x);
}

double maths_erfcinv(double x) {
    return x < 0.5 ? invert_tail(x) : maths_erfinv(1 - x);
}

double maths_normcdfinv(double x) {
    return 0 - M_SQRT2 * maths_erfcinv(2 * x);
}

int32_t maths_quotient(double x, double y) {
    int quotient = 0;
    return isnan(remquo(x, y, &quotient)) ? 0 : quotient % 8;
}

int32_t maths_ilogb(double x) {
    return x == 0 || isnan(x) ? INT32_MIN : isinf(x) ? INT32_MAX : ilogb(x);
}
