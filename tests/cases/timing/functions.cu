// Library functions, divisions and integer arithmetic, each in a chain.
#include "common.h"

#define CHAIN(name, T, step)                                                                       \
    __global__ void name(T *out, T a) {                                                            \
        T x = (T)(threadIdx.x % 7 + 1);                                                            \
        for (int k = 0; k < 64; k++)                                                               \
            x = step;                                                                              \
        out[blockIdx.x * 256 + threadIdx.x] = x;                                                   \
    }

CHAIN(sine, float, sinf(x) + a)
CHAIN(fast_sine, float, __sinf(x) + a)
CHAIN(exponential, float, expf(-x) + a)
CHAIN(logarithm, float, logf(x + a))
CHAIN(tangent, float, tanhf(x) + a)
CHAIN(power, float, powf(x, 0.3f) + a)
CHAIN(root, float, sqrtf(x + a))
CHAIN(quotient, float, a / (x + 1))
CHAIN(double_sine, double, sin(x) + a)
CHAIN(double_exponential, double, exp(-x) + a)
CHAIN(double_quotient, double, a / (x + 1))
CHAIN(remainder_of, unsigned, (x * 77 + k) % a)
CHAIN(shifts, unsigned, (x ^ x << 13 ^ x >> 7) + a)
CHAIN(long_product, unsigned long long, x *a + (x >> 29))

int main() {
    const int blocks = 2048;
    double *out = device_zeros<double>(blocks * 256);
    for (auto kernel : {sine, fast_sine, exponential, logarithm, tangent, power, root, quotient})
        kernel<<<blocks, 256>>>((float *)out, 2.0f);
    for (auto kernel : {double_sine, double_exponential, double_quotient})
        kernel<<<blocks, 256>>>(out, 2.0);
    for (auto kernel : {remainder_of, shifts})
        kernel<<<blocks, 256>>>((unsigned *)out, 1001);
    long_product<<<blocks, 256>>>((unsigned long long *)out, 6364136223846793005);
    return finish();
}
