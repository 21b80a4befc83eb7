// One thread for each element, in as many blocks as it takes.
#include "../course.h"

__global__ void square(int *values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = i * i;
}

int main() {
    const int n = 1000, threads = 256, blocks = (n + threads - 1) / threads;
    int *values;
    CHECK(cudaMalloc(&values, n * sizeof(int)));

    printf("%d blocks of %d threads for %d elements\n", blocks, threads, n);
    square<<<blocks, threads>>>(values, n);

    std::vector<int> expected(n);
    for (int i = 0; i < n; i++)
        expected[i] = i * i;
    int wrong = verify("square", values, expected);
    CHECK(cudaFree(values));
    return wrong != 0;
}
