/* The bits of floating-point numbers, and the NaNs that a GPU gives. */
#ifndef SIM_MATHS_BITS_H
#define SIM_MATHS_BITS_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define MATHS_REINTERPRET(To, name, From)                                                          \
    static inline To name(From from) {                                                             \
        To to;                                                                                     \
        memcpy(&to, &from, sizeof to);                                                             \
        return to;                                                                                 \
    }
MATHS_REINTERPRET(uint32_t, maths_bits32, float)
MATHS_REINTERPRET(uint64_t, maths_bits64, double)
MATHS_REINTERPRET(float, maths_float, uint32_t)
MATHS_REINTERPRET(double, maths_double, uint64_t)
#undef MATHS_REINTERPRET

/* In single precision there is one NaN, whatever went in. */
static inline float maths_result32(float result) {
    return result != result ? maths_float(0x7fffffffU) : result;
}

/* In double precision a NaN argument comes out quiet, and a new NaN has its sign set. */
static inline double maths_result64(double result, double argument) {
    uint64_t source = argument != argument ? maths_bits64(argument) : 0xfff0000000000000U;
    return result != result ? maths_double(source | 0x0008000000000000U) : result;
}

#endif
