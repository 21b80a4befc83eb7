/* The rarer functions, a value at a time. Their single-precision forms round these results. */
#ifndef SIM_MATHS_SPECIAL_H
#define SIM_MATHS_SPECIAL_H

#include <stdint.h>

/* SLEEF's functions, extended to the arguments at which its own overflow or give up. */
double maths_acosh(double x);
double maths_asinh(double x);
double maths_cosh(double x);
double maths_sinh(double x);
double maths_log1p(double x);
double maths_cospi(double x);
double maths_sinpi(double x);
double maths_rcbrt(double x);
double maths_tgamma(double x);

double maths_erfcx(double x);
double maths_erfinv(double x);
double maths_erfcinv(double x);
double maths_normcdf(double x);
double maths_normcdfinv(double x);

/* Bessel functions. An order that is negative, or above MATHS_MAX_ORDER, gives NaN. */
enum { MATHS_MAX_ORDER = 4096 };

double maths_jn(int32_t order, double x);
double maths_yn(int32_t order, double x);
double maths_cyl_bessel_i(int32_t order, double x); /* of order 0 or 1 */

/* The sign and the low three bits of x / y, rounded to the nearest integer. */
int32_t maths_quotient(double x, double y);

/* INT32_MIN for zero and NaN, on every host. */
int32_t maths_ilogb(double x);

#endif
