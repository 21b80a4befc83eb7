// Accesses that the assembler rewrites: atomics without an instruction of their own, narrow and
// wide elements, generic pointers, and asynchronous copies.
// inexact: 9 l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 34
// inexact: 10 l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 34
// inexact: 17 l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 8
// inexact: 17 l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum 4
#include "common.h"
#include <cuda_pipeline.h>

template <typename T> __global__ void shared_add(T *out, int spread, int stride = 1) {
    __shared__ T sums[128];
    sums[threadIdx.x * stride] = 0;
    __syncthreads();
    atomicAdd(&sums[threadIdx.x % spread * stride], (T)threadIdx.x);
    __syncthreads();
    out[threadIdx.x] = sums[threadIdx.x * stride];
}

__global__ void shared_count(int *out, int spread, int stride) {
    __shared__ int counts[1024];
    int at = threadIdx.x % spread * stride;
    counts[threadIdx.x * stride] = 0;
    __syncthreads();
    atomicAdd(&counts[at], 1);
    __syncthreads();
    out[threadIdx.x] = counts[at];
}

__global__ void one_address(int *out, float *real) {
    atomicAdd(&out[0], 1);
    atomicAdd(&out[8], (int)threadIdx.x);
    atomicMax(&out[16], (int)threadIdx.x);
    atomicAdd(real, 1.0f);
}

__global__ void exchange(int *out) {
    atomicExch(&out[threadIdx.x], 1);
    atomicCAS(&out[32 + threadIdx.x], 0, 1);
}

template <typename T, int COUNT> __global__ void adjacent(const int *in, int *out) {
    __shared__ T values[32 * COUNT];
    for (int k = 0; k < COUNT; k++)
        values[threadIdx.x * COUNT + k] = (T)in[k * 32 + threadIdx.x];
    __syncthreads();
    int sum = 0;
    for (int k = 0; k < COUNT; k++)
        sum += (int)values[(31 - threadIdx.x) * COUNT + k] * (k + 1);
    out[threadIdx.x] = sum;
}

__global__ void either_space(int *in, int *out, int split) {
    __shared__ int near[64];
    near[threadIdx.x] = threadIdx.x;
    __syncthreads();
    const int *from = threadIdx.x < split ? near : in;
    out[threadIdx.x] = from[threadIdx.x];
}

__global__ void two_arrays(const int *a, const int *b, int *out) {
    const int *from = threadIdx.x % 2 ? a : b;
    out[threadIdx.x] = from[threadIdx.x];
}

__global__ void two_tiles(int *out) {
    __shared__ int a[32], b[32];
    a[threadIdx.x] = 1, b[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = (threadIdx.x % 2 ? a : b)[threadIdx.x / 2];
}

template <typename T> __global__ void copy_async(const T *in, int *out) {
    __shared__ T tile[32];
    __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], sizeof(T));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = ((int *)tile)[31 - threadIdx.x];
}

__global__ void volatile_pair(const int *in, int *out) {
    __shared__ volatile int s[64];
    s[2 * threadIdx.x] = in[threadIdx.x];
    s[2 * threadIdx.x + 1] = 1;
    __syncthreads();
    out[threadIdx.x] = s[62 - 2 * threadIdx.x] + s[63 - 2 * threadIdx.x];
}

__global__ void lone_scalar(const int *in, int *out) {
    __shared__ int low, high, rest[32];
    if (threadIdx.x == 0)
        low = in[0], high = in[1];
    rest[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = low * high + rest[31 - threadIdx.x];
}

__global__ void both_sides(const int *a, const int *b, int *out) {
    if (threadIdx.x % 2)
        out[threadIdx.x] = a[threadIdx.x] + 1;
    else
        out[threadIdx.x] = b[threadIdx.x] * 3;
}

__global__ void unused_fields(const int4 *in, int *out) {
    int4 v = in[threadIdx.x];
    out[threadIdx.x] = v.x + v.w + in[32 + threadIdx.x].y;
}

__global__ void wide_copy(const double4 *in, double4 *out) {
    out[threadIdx.x] = in[threadIdx.x];
}

int main() {
    int *in = device_random<int>(1024, 100), *more = device_random<int>(64, 100),
        *out = device_zeros<int>(1024);
    float *real = device_zeros<float>(64);
    double *wide = device_zeros<double>(64);
    for (int spread : {32, 8, 1}) {
        shared_add<<<1, 32>>>(real, spread);
        report("shared_add_float", real, 32);
        shared_add<<<1, 32>>>(wide, spread);
        report("shared_add_double", wide, 32);
        shared_add<<<1, 32>>>((unsigned long long *)wide, spread);
        report("shared_add_64", (unsigned long long *)wide, 32);
        shared_count<<<1, 32>>>(out, spread, 32);
        report("shared_count", out, 32);
    }
    one_address<<<1, 32>>>(out, real);
    report("one_address", out, 32);
    exchange<<<1, 32>>>(out);
    report("exchange", out, 64);
    adjacent<char, 4><<<1, 32>>>(in, out);
    report("adjacent_4_chars", out, 32);
    adjacent<unsigned char, 8><<<1, 32>>>(in, out);
    report("adjacent_8_bytes", out, 32);
    adjacent<short, 2><<<1, 32>>>(in, out);
    report("adjacent_2_shorts", out, 32);
    adjacent<unsigned short, 8><<<1, 32>>>(in, out);
    report("adjacent_8_shorts", out, 32);
    adjacent<int, 3><<<1, 32>>>(in, out);
    report("adjacent_3_ints", out, 32);
    adjacent<int, 6><<<1, 32>>>(in, out);
    report("adjacent_6_ints", out, 32);
    adjacent<float, 8><<<1, 32>>>(in, out);
    report("adjacent_8_floats", out, 32);
    adjacent<double, 4><<<1, 32>>>(in, out);
    report("adjacent_4_doubles", out, 32);
    either_space<<<1, 32>>>(in, out, 12);
    report("either_space", out, 32);
    two_arrays<<<1, 32>>>(in, more, out);
    report("two_arrays", out, 32);
    two_tiles<<<1, 32>>>(out);
    report("two_tiles", out, 32);
    copy_async<<<1, 32>>>(in, out);
    report("copy_async_4", out, 32);
    copy_async<<<1, 32>>>((int4 *)in, out);
    report("copy_async_16", out, 32);
    volatile_pair<<<1, 32>>>(in, out);
    report("volatile_pair", out, 32);
    lone_scalar<<<1, 32>>>(in, out);
    report("lone_scalar", out, 32);
    both_sides<<<1, 32>>>(in, more, out);
    report("both_sides", out, 32);
    unused_fields<<<1, 32>>>((int4 *)in, out);
    report("unused_fields", out, 32);
    wide_copy<<<1, 32>>>((double4 *)in, (double4 *)out);
    report("wide_copy", out, 256);
    shared_add<<<1, 32>>>(real, 32, 4);
    report("shared_add_float_stride4", real, 32);
    shared_add<<<1, 32>>>(wide, 32, 2);
    report("shared_add_double_stride2", wide, 32);
    free_all();
}
