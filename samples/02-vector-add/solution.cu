// Double the n numbers that `values` holds in host memory, on the GPU. n is at most 1024.
#include "exercise.h"

__global__ void twice(int *values) {
    values[threadIdx.x] *= 2;
}

void double_all(int *values, int n) {
    int *d_values;
    size_t bytes = n * sizeof(int);
    cudaMalloc(&d_values, bytes);
    cudaMemcpy(d_values, values, bytes, cudaMemcpyHostToDevice);
    twice<<<1, n>>>(d_values);
    cudaMemcpy(values, d_values, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_values);
}
