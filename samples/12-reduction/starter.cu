// Find the largest of each block's numbers with a single barrier.
#include "exercise.h"

__global__ void block_maximum(const int *in, int *maxima) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    partial[t] = in[blockIdx.x * THREADS + t];
    for (int step = 1; step < THREADS; step *= 2) {
        __syncthreads();
        if (t % (2 * step) == 0)
            partial[t] = max(partial[t], partial[t + step]);
    }
    if (t == 0)
        maxima[blockIdx.x] = partial[0];
}
