// Add up N numbers on the GPU, in managed memory. There are two mistakes.
#include "exercise.h"

int sum_of(const int *numbers) {
    int *values, *total;
    CHECK(cudaMallocManaged(&values, N * sizeof(int)));
    CHECK(cudaMallocManaged(&total, sizeof(int)));
    for (int i = 0; i < N; i++)
        values[i] = numbers[i];
    *total = 0;
    add_up<<<N / 256, 256>>>(values, total);
    int sum = *total;
    CHECK(cudaFree(values));
    return sum;
}
