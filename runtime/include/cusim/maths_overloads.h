/* The C++ forms of the maths library: sin(float), pow(double, int), and all of them in std. */
#ifndef CUSIM_MATHS_OVERLOADS_H
#define CUSIM_MATHS_OVERLOADS_H
#pragma clang system_header

#include "maths.h"

namespace __cusim {

template <class Type> struct is_number {
    static constexpr bool value = __is_arithmetic(Type) || __is_enum(Type);
};

/* Result, if the arguments are numbers. Integers and mixed arguments are computed as doubles. */
template <class Result, class First, class Second = First, class Third = First>
using if_numbers = typename enable_if<
    is_number<First>::value && is_number<Second>::value && is_number<Third>::value, Result>::type;

} // namespace __cusim

#define CUSIM_STANDARD(name)                                                                       \
    namespace std {                                                                                \
    using ::name;                                                                                  \
    }

#define CUSIM_FLOAT1(name)                                                                         \
    CUSIM_DEVICE auto name(float x)->decltype(name##f(x)) {                                        \
        return name##f(x);                                                                         \
    }                                                                                              \
    template <class Number>                                                                        \
    CUSIM_DEVICE __cusim::if_numbers<decltype(name(0.0)), Number> name(Number x) {                 \
        return name((double)x);                                                                    \
    }

#define CUSIM_OVERLOAD1(name) CUSIM_FLOAT1(name) CUSIM_STANDARD(name) CUSIM_STANDARD(name##f)

#define CUSIM_OVERLOAD2(name)                                                                      \
    CUSIM_DEVICE float name(float x, float y) {                                                    \
        return name##f(x, y);                                                                      \
    }                                                                                              \
    template <class First, class Second>                                                           \
    CUSIM_DEVICE __cusim::if_numbers<double, First, Second> name(First x, Second y) {              \
        return name((double)x, (double)y);                                                         \
    }                                                                                              \
    CUSIM_STANDARD(name) CUSIM_STANDARD(name##f)

/* For a function whose second parameter is not a real number. */
#define CUSIM_OVERLOAD_FIRST(name, Second)                                                         \
    CUSIM_DEVICE float name(float x, Second y) {                                                   \
        return name##f(x, y);                                                                      \
    }                                                                                              \
    template <class Number>                                                                        \
    CUSIM_DEVICE __cusim::if_numbers<double, Number> name(Number x, Second y) {                    \
        return name((double)x, y);                                                                 \
    }                                                                                              \
    CUSIM_STANDARD(name) CUSIM_STANDARD(name##f)

CUSIM_BUILTINS1(CUSIM_OVERLOAD1)
CUSIM_ROUTINES1(CUSIM_OVERLOAD1)
CUSIM_EXTENSIONS1(CUSIM_FLOAT1)
CUSIM_FLOAT1(rsqrt)
CUSIM_BUILTINS2(CUSIM_OVERLOAD2)
CUSIM_ROUTINES2(CUSIM_OVERLOAD2)
CUSIM_OVERLOAD1(ilogb)
CUSIM_OVERLOAD1(lrint)
CUSIM_OVERLOAD1(llrint)
CUSIM_OVERLOAD1(lround)
CUSIM_OVERLOAD1(llround)
CUSIM_OVERLOAD_FIRST(frexp, int *)
CUSIM_OVERLOAD_FIRST(ldexp, int)
CUSIM_OVERLOAD_FIRST(scalbn, int)
CUSIM_OVERLOAD_FIRST(scalbln, long)

CUSIM_DEVICE float abs(float x) {
    return fabsf(x);
}

CUSIM_DEVICE double abs(double x) {
    return fabs(x);
}

CUSIM_DEVICE float fma(float x, float y, float z) {
    return fmaf(x, y, z);
}

template <class First, class Second, class Third>
CUSIM_DEVICE __cusim::if_numbers<double, First, Second, Third> fma(First x, Second y, Third z) {
    return fma((double)x, (double)y, (double)z);
}

CUSIM_DEVICE float modf(float x, float *whole) {
    return modff(x, whole);
}

CUSIM_DEVICE float remquo(float x, float y, int *quotient) {
    return remquof(x, y, quotient);
}

CUSIM_DEVICE void sincos(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}

CUSIM_DEVICE void sincospi(float x, float *sine, float *cosine) {
    sincospif(x, sine, cosine);
}

CUSIM_STANDARD(abs)
CUSIM_STANDARD(fma)
CUSIM_STANDARD(modf)
CUSIM_STANDARD(remquo)

/* Kernels may call the standard library's isnan and its kin, because those are constexpr. */

#undef CUSIM_OVERLOAD_FIRST
#undef CUSIM_OVERLOAD2
#undef CUSIM_OVERLOAD1
#undef CUSIM_FLOAT1
#undef CUSIM_STANDARD

#endif
