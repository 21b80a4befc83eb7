// Floating-point operations whose results are exactly defined, on edge values.
#include "sweep.h"

#define MODES(name, ...)                                                                           \
    ROW(name##_rn(__VA_ARGS__)) ROW(name##_rz(__VA_ARGS__))                                        \
    ROW(name##_ru(__VA_ARGS__)) ROW(name##_rd(__VA_ARGS__))
#define UNARY(name) ROW(name##f(x)) ROW(name(X))
#define BINARY(name) ROW(name##f(x, y)) ROW(name(X, Y))
#define RELATIONS(x, y) (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * !(x > y)
#define CLASSES(x) !!isnan(x) + 2 * !!isinf(x) + 4 * !!isfinite(x) + 8 * !!signbit(x)

__device__ void evaluate(Table &table, const Operands &in) {
    const float x = __uint_as_float(in.f32[0]), y = __uint_as_float(in.f32[1]);
    const float z = __uint_as_float(in.f32[2]);
    const double X = __longlong_as_double(in.f64[0]), Y = __longlong_as_double(in.f64[1]);
    const double Z = __longlong_as_double(in.f64[2]);
    const int i = in.s32[1];
    const s64 I = in.s64[1];
    ROW(x) ROW(y) ROW(z) ROW(X) ROW(Y) ROW(Z) ROW(i) ROW(I)

    ROW(x + y) ROW(x - y) ROW(x * y) ROW(x / y) ROW(x * z + y) ROW(1 / x) ROW(x / 3)
    ROW(X + Y) ROW(X - Y) ROW(X * Y) ROW(X / Y) ROW(X * Z + Y) ROW(1 / X) ROW(X / 3)
    ROW(RELATIONS(x, y)) ROW(RELATIONS(X, Y)) ROW(CLASSES(x)) ROW(CLASSES(X))
    ROW((int)x) ROW((unsigned)x) ROW((s64)x) ROW((u64)x) ROW((double)x)
    ROW((int)X) ROW((unsigned)X) ROW((s64)X) ROW((u64)X) ROW((double)(float)X)
    ROW((short)x) ROW((unsigned short)x) ROW((signed char)x) ROW((unsigned char)x)
    ROW((float)i) ROW((float)(unsigned)i) ROW((float)I) ROW((float)(u64)I) ROW((double)I)

    MODES(__fadd, x, y) MODES(__fsub, x, y) MODES(__fmul, x, y) MODES(__fdiv, x, y)
    MODES(__dadd, X, Y) MODES(__dsub, X, Y) MODES(__dmul, X, Y) MODES(__ddiv, X, Y)
    MODES(__frcp, x) MODES(__fsqrt, x) MODES(__fmaf, x, y, z) MODES(__fmaf_ieee, x, y, z)
    MODES(__drcp, X) MODES(__dsqrt, X) MODES(__fma, X, Y, Z)
    MODES(__float2int, x) MODES(__float2uint, x) MODES(__float2ll, x) MODES(__float2ull, x)
    MODES(__double2int, X) MODES(__double2uint, X) MODES(__double2ll, X) MODES(__double2ull, X)
    MODES(__int2float, i) MODES(__uint2float, i) MODES(__ll2float, I) MODES(__ull2float, I)
    MODES(__ll2double, I) MODES(__ull2double, I) MODES((double)__double2float, X)
    ROW(__frsqrt_rn(x)) ROW(__saturatef(x)) ROW(__uint2double_rn(i))
    ROW(__hiloint2double(__double2loint(X), __double2hiint(Y)))

    UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(rint) UNARY(nearbyint) UNARY(round) UNARY(sqrt)
    UNARY(lrint) UNARY(llrint) UNARY(lround) UNARY(llround) UNARY(logb) UNARY(ilogb)
    BINARY(fmin) BINARY(fmax) ROW((double)copysignf(x, y)) ROW(copysign(X, Y))
    BINARY(fdim) BINARY(fmod) BINARY(remainder)
    BINARY(nextafter) ROW(min(x, y)) ROW(max(X, y)) ROW((double)fabsf(x)) ROW((double)-x)
    ROW(fabs(X)) ROW(-X)
    ROW(ldexpf(x, i)) ROW(ldexp(X, i)) ROW(scalblnf(x, I)) ROW(scalbn(X, i))

    int number;
    float part;
    double PART;
    ROW(frexpf(x, &number)) ROW(number) ROW(frexp(X, &number)) ROW(number)
    ROW(modff(x, &part)) ROW(part) ROW(modf(X, &PART)) ROW(PART)
    ROW(remquof(x, y, &number)) ROW(number % 8) ROW(remquo(X, Y, &number)) ROW(number % 8)
}
