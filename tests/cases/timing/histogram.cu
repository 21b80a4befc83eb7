// Histograms in global and shared memory, of spread and of equal values.
// inexact: 7 gpu__time_duration.sum 36962
#include "common.h"

__device__ unsigned value_of(const unsigned *in, unsigned i, unsigned bins) {
    unsigned x = (in[i] + i) * 2654435761u;
    return ((x ^ x >> 15) * 2246822519u >> 8) & (bins - 1);
}

template <typename T> __global__ void in_global(const unsigned *in, T *counts, unsigned bins) {
    atomicAdd(&counts[value_of(in, blockIdx.x * 256 + threadIdx.x, bins)], (T)1);
}

template <typename T>
__global__ void in_shared(const unsigned *in, T *counts, int n, unsigned bins) {
    __shared__ T own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
        atomicAdd(&own[value_of(in, i, bins)], (T)1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

int main() {
    const int n = 1 << 21;
    unsigned *in = device_zeros<unsigned>(n), *counts = device_zeros<unsigned>(1 << 20);
    for (unsigned bins : {1, 16, 256, 4096, 1 << 20})
        in_global<<<n / 256, 256>>>(in, counts, bins);
    in_global<<<n / 256, 256>>>(in, (float *)counts, 256);
    for (unsigned bins : {1, 256}) {
        in_shared<<<512, 256>>>(in, counts, n, bins);
        in_shared<<<512, 256>>>(in, (float *)counts, n, bins);
    }
    return finish();
}
