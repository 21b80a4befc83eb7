// Shifts that a back end joins into one instruction, and signs that it may set by arithmetic.
#include <cmath>
#include <cstdio>
#include <initializer_list>

typedef unsigned long long u64;

__device__ __noinline__ u64 left(u64 x, unsigned n) { return x << (n & 63) | x >> (-n & 63); }
__device__ __noinline__ u64 right(u64 x, unsigned n) { return x >> (n & 63) | x << (-n & 63); }

__global__ void rotate(u64 x, unsigned n) {
    printf("%llx %llx\n", left(x, n), right(x, n));
    unsigned y = x;
    printf("%x %x\n", y << n % 32 | y >> -n % 32, y >> n % 32 | y << -n % 32);
}

// Each field reaches past the top of its word, into copies of the sign.
__global__ void extract(long long x, long long y, int z, int w) {
    printf("%llx %llx\n", x >> 48 & 0xffffffff, y >> 60 & 0xff);
    printf("%x %x\n", z >> 28 & 0xff, w >> 20 & 0xffff);
}

__global__ void sign(double x, double y, float z) {
    printf("%llx %llx %x\n", __double_as_longlong(copysign(x, -y)),
           __double_as_longlong(copysign(x, y)), __float_as_uint(copysignf(z, y)));
}

int main() {
    for (unsigned n : {0u, 4u, 64u, 68u, -4u})
        rotate<<<1, 1>>>(0x0123456789abcdef, n);
    extract<<<1, 1>>>(-0x123456789abcdef, -0x123456789abcdef0, -0x12345678, -0x1234567);
    sign<<<1, 1>>>(NAN, -1, NAN);
    sign<<<1, 1>>>(-NAN, 1, -NAN);
    return cudaDeviceSynchronize();
}
