// Add 1 to each of n values, whether the grid has more threads than that or fewer.
#include "exercise.h"

__global__ void increment(int *values, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        values[i]++;
}
