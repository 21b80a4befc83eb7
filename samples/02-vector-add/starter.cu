// Double the n numbers that `values` holds in host memory, on the GPU. n is at most 1024.
#include "exercise.h"

__global__ void twice(int *values) {
    values[threadIdx.x] *= 2;
}

void double_all(int *values, int n) {
    twice<<<1, n>>>(values);
}
