// Add two n x n matrices, stored row after row, and fetch no byte that is not used.
#include "exercise.h"

__global__ void add_matrices(const float *a, const float *b, float *sum, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    int i = row * n + column;
    sum[i] = a[i] + b[i];
}
