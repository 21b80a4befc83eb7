/* The accuracy of the maths library, against the C library's functions on long doubles. */
#include "sim/base/base.h"
#include "sim/base/random.h"
#include "sim/maths/maths.h"
#include "tests/unit/unit.h"

enum { WARPS = 200 };

static const long double PI = 3.14159265358979323846264338327950288L;

static double between(Random *random, double low, double high) {
    return low + (high - low) * ldexp((double)(random_next(random) >> 11), -53);
}

/* In units of the last place of a number with that many digits. */
static double error_of(double found, long double exact, int digits) {
    return (double)(fabsl(found - exact) / ldexpl(1, ilogbl(exact) + 1 - digits));
}

#define VECTOR_ROW(name, low, high, ulps)                                                          \
    { #name, maths_##name##_f32, maths_##name##_f64, name##l, low, high, ulps }

static const struct {
    const char *name;
    void (*of_floats)(float *, const float *);
    void (*of_doubles)(double *, const double *);
    long double (*exact)(long double);
    double low, high, ulps;
} vectors[] = {
    VECTOR_ROW(acos, -1, 1, 1),     VECTOR_ROW(asin, -1, 1, 1),     VECTOR_ROW(atan, -50, 50, 1),
    VECTOR_ROW(atanh, -1, 1, 1),    VECTOR_ROW(cbrt, -1e9, 1e9, 1), VECTOR_ROW(cos, -1e6, 1e6, 1),
    VECTOR_ROW(erf, -5, 5, 1),      VECTOR_ROW(erfc, -5, 9, 1.5),   VECTOR_ROW(exp, -80, 80, 1),
    VECTOR_ROW(exp10, -30, 30, 1),  VECTOR_ROW(exp2, -99, 99, 1),   VECTOR_ROW(expm1, -2, 2, 1),
    VECTOR_ROW(lgamma, 3, 1000, 1), VECTOR_ROW(log, 0, 9, 1),       VECTOR_ROW(log10, 0, 1e9, 1),
    VECTOR_ROW(log2, 0, 9, 1),      VECTOR_ROW(sin, -9, 9, 1),      VECTOR_ROW(tan, -99, 99, 1),
    VECTOR_ROW(tanh, -9, 9, 1),
};

START_TEST(the_elementary_functions_are_within_their_bounds) {
    Random random = {1};
    double worst = 0;
    for (int warp = 0; warp < WARPS; warp++) {
        float floats[MATHS_LANES], float_results[MATHS_LANES];
        double doubles[MATHS_LANES], double_results[MATHS_LANES];
        for (int lane = 0; lane < MATHS_LANES; lane++) {
            doubles[lane] = between(&random, vectors[_i].low, vectors[_i].high);
            floats[lane] = (float)doubles[lane];
        }
        vectors[_i].of_floats(float_results, floats);
        vectors[_i].of_doubles(double_results, doubles);
        for (int lane = 0; lane < MATHS_LANES; lane++) {
            ck_assert(isfinite(float_results[lane]) && isfinite(double_results[lane]));
            worst = fmax(worst, error_of(float_results[lane], vectors[_i].exact(floats[lane]), 24));
            worst =
                fmax(worst, error_of(double_results[lane], vectors[_i].exact(doubles[lane]), 53));
        }
    }
    ck_assert_msg(worst <= vectors[_i].ulps, "%s is off by %g ulps", vectors[_i].name, worst);
}

static long double exact_erfcx(long double x) {
    return expl(x * x) * erfcl(x);
}

static long double exact_normcdf(long double x) {
    return erfcl(-x / sqrtl(2)) / 2;
}

static long double exact_sinpi(long double x) {
    return sinl(PI * x);
}

static long double exact_cospi(long double x) {
    return cosl(PI * x);
}

static long double exact_rcbrt(long double x) {
    return 1 / cbrtl(x);
}

/* Inverts a decreasing function by bisection. */
static long double invert(long double (*function)(long double), long double y) {
    long double low = -30, high = 30;
    for (int step = 0; step < 90; step++)
        *(function((low + high) / 2) > y ? &low : &high) = (low + high) / 2;
    return low;
}

static long double minus_erf(long double x) {
    return -erfl(x);
}

static long double exact_erfinv(long double x) {
    return invert(minus_erf, -x);
}

static long double exact_erfcinv(long double x) {
    return invert(erfcl, x);
}

static long double exact_normcdfinv(long double x) {
    return -sqrtl(2) * invert(erfcl, 2 * x);
}

static const struct {
    double (*function)(double);
    long double (*exact)(long double);
    double low, high, ulps;
} scalars[] = {
    {maths_acosh, acoshl, 1, 9, 1},
    {maths_acosh, acoshl, 1, 1e308, 2},
    {maths_asinh, asinhl, -1e300, 1e300, 2},
    {maths_asinh, asinhl, -1e-300, 1e-300, 1},
    {maths_cosh, coshl, 700, 710.4, 3},
    {maths_sinh, sinhl, -710.4, 710.4, 3},
    {maths_log1p, log1pl, -1, 1, 1},
    {maths_log1p, log1pl, 0, 1.7e308, 1},
    {maths_sinpi, exact_sinpi, -0.9, 0.9, 1},
    {maths_cospi, exact_cospi, 0.6, 1.4, 1},
    {maths_rcbrt, exact_rcbrt, -99, 99, 2},
    {maths_tgamma, tgammal, -9, 30, 1},
    {maths_erfcx, exact_erfcx, -20, 40, 6},
    {maths_normcdf, exact_normcdf, -30, 9, 6},
    {maths_erfinv, exact_erfinv, -0.99, 0.99, 5},
    {maths_erfcinv, exact_erfcinv, 0, 1e-200, 5},
    {maths_normcdfinv, exact_normcdfinv, 0, 0.45, 6},
};

START_TEST(the_rarer_functions_are_within_their_bounds) {
    Random random = {2};
    for (int sample = 0; sample < 500; sample++) {
        double x = between(&random, scalars[_i].low, scalars[_i].high);
        double error = error_of(scalars[_i].function(x), scalars[_i].exact(x), 53);
        ck_assert_msg(error <= scalars[_i].ulps, "off by %g ulps at %.17g", error, x);
    }
}

/* They cross zero, so the error is measured beside 1 or the value, whichever is larger. */
START_TEST(bessel_functions_agree_with_the_c_library) {
    Random random = {3};
    for (int sample = 0; sample < 2000; sample++) {
        int order = sample % 12;
        double x = between(&random, 0, sample % 5 ? 40 : 1e4);
        long double j = jnl(order, x), y = ynl(order, x);
        ck_assert_ldouble_eq_tol(maths_jn(order, x), j, 2e-15L);
        ck_assert_ldouble_eq_tol(maths_yn(order, x), y, 4e-15L * fmaxl(1, fabsl(y)));
    }
}

/* Learners print these and expect round numbers. */
START_TEST(exact_results_are_exact) {
    float bases[MATHS_LANES], powers[MATHS_LANES], results[MATHS_LANES];
    for (int base = -9; base <= 40; base++) {
        for (int lane = 0; lane < MATHS_LANES; lane++) {
            bases[lane] = (float)base;
            powers[lane] = (float)(lane % 4 + 1);
        }
        maths_pow_f32(results, bases, powers);
        for (int lane = 0, exact = base; lane < 4; lane++, exact *= base)
            ck_assert_float_eq(results[lane], (float)exact);
    }
    ck_assert_double_eq(maths_sinpi(0x1p40), 0);
    ck_assert_double_eq(maths_cospi(3), -1);
    ck_assert_double_eq(maths_log1p(0x1p-1074), 0x1p-1074);
}

START_TEST(every_narrow_number_survives_a_round_trip) {
    Narrow format = _i ? NARROW_bf16 : NARROW_f16;
    int wrong = 0;
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        float value = narrow_widen(format, (uint16_t)bits);
        uint32_t expected = isnan(value) ? NARROW_NAN : bits;
        wrong += narrow_nearest(format, value) != expected;
        wrong += narrow_round(format, value, ROUND_UP) != expected;
    }
    ck_assert_int_eq(wrong, 0);
}

/* The quick conversion works on bits, and the general one on values. */
START_TEST(both_ways_of_narrowing_agree) {
    Narrow format = _i ? NARROW_bf16 : NARROW_f16;
    int wrong = 0;
    for (uint32_t high = 0; high < 1U << 20; high++)
        for (uint32_t low = 0; low < 2; low++) {
            float value = maths_float(high << 12 | low);
            wrong += narrow_nearest(format, value) != narrow_round(format, value, ROUND_NEAREST);
        }
    ck_assert_int_eq(wrong, 0);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("maths");
    TCase *tests = tcase_create("maths");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, the_elementary_functions_are_within_their_bounds, 0,
                        COUNT_OF(vectors));
    tcase_add_loop_test(tests, the_rarer_functions_are_within_their_bounds, 0, COUNT_OF(scalars));
    tcase_add_test(tests, bessel_functions_agree_with_the_c_library);
    tcase_add_test(tests, exact_results_are_exact);
    tcase_add_loop_test(tests, every_narrow_number_survives_a_round_trip, 0, 2);
    tcase_add_loop_test(tests, both_ways_of_narrowing_agree, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
