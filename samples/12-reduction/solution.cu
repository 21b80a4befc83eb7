// Find the largest of each block's numbers with a single barrier.
#include "exercise.h"

#include <climits>

__device__ int warp_maximum(int value) {
    for (int half = 16; half > 0; half /= 2)
        value = max(value, __shfl_down_sync(0xffffffff, value, half));
    return value;
}

__global__ void block_maximum(const int *in, int *maxima) {
    __shared__ int partial[THREADS / 32];
    int t = threadIdx.x;
    int largest = warp_maximum(in[blockIdx.x * THREADS + t]);
    if (t % 32 == 0)
        partial[t / 32] = largest;
    __syncthreads();
    if (t < 32)
        largest = warp_maximum(t < THREADS / 32 ? partial[t] : INT_MIN);
    if (t == 0)
        maxima[blockIdx.x] = largest;
}
