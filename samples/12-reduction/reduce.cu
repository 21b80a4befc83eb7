// Three ways for a block to add up its 256 numbers.
#include "../course.h"

constexpr int THREADS = 256;

__global__ void interleaved(const int *in, int *sums) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    partial[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    for (int step = 1; step < THREADS; step *= 2) {
        if (t % (2 * step) == 0)
            partial[t] += partial[t + step];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

__global__ void sequential(const int *in, int *sums) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    partial[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = partial[0];
}

// All 32 lanes must call it, and lane 0 gets their sum.
__device__ int warp_sum(int value) {
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_down_sync(0xffffffff, value, half);
    return value;
}

__global__ void shuffled(const int *in, int *sums) {
    __shared__ int partial[THREADS / 32];
    int t = threadIdx.x;
    int sum = warp_sum(in[blockIdx.x * THREADS + t]);
    if (t % 32 == 0)
        partial[t / 32] = sum;
    __syncthreads();
    if (t < 32)
        sum = warp_sum(t < THREADS / 32 ? partial[t] : 0);
    if (t == 0)
        sums[blockIdx.x] = sum;
}

int main() {
    const int blocks = 100, n = blocks * THREADS;
    std::vector<int> numbers = random_numbers<int>(n, 1000), expected(blocks);
    for (int i = 0; i < n; i++)
        expected[i / THREADS] += numbers[i];
    int *in = upload(numbers), *sums = allocate<int>(3 * blocks);

    interleaved<<<blocks, THREADS>>>(in, sums);
    sequential<<<blocks, THREADS>>>(in, sums + blocks);
    shuffled<<<blocks, THREADS>>>(in, sums + 2 * blocks);

    int wrong = verify("interleaved", sums, expected);
    wrong += verify("sequential", sums + blocks, expected);
    wrong += verify("shuffled", sums + 2 * blocks, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(sums));
    return wrong != 0;
}
