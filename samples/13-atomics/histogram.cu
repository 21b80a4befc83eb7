// A histogram with atomics: straight into global memory, and by way of a private one for each
// block.
#include "../course.h"

constexpr int BINS = 16;

__global__ void direct(const int *values, int n, int *bins) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[values[i]], 1);
}

__global__ void privatised(const int *values, int n, int *bins) {
    __shared__ int own[BINS];
    if (threadIdx.x < BINS)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[values[i]], 1);
    __syncthreads();
    if (threadIdx.x < BINS)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

int main() {
    const int n = 8192;
    std::vector<int> numbers = random_numbers<int>(n, BINS), zeros(BINS), expected(BINS);
    for (int number : numbers)
        expected[number]++;
    int *values = upload(numbers), *bins = upload(zeros);

    direct<<<4, 256>>>(values, n, bins);
    int wrong = verify("direct", bins, expected);

    CHECK(cudaMemset(bins, 0, BINS * sizeof(int)));
    privatised<<<4, 256>>>(values, n, bins);
    wrong += verify("privatised", bins, expected);

    CHECK(cudaFree(values));
    CHECK(cudaFree(bins));
    return wrong != 0;
}
