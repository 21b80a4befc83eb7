// Three arrays in managed memory get the same eight steps. Only the traffic differs.
#include "../course.h"

constexpr int N = 1 << 18, STEPS = 8;

__global__ void increment(int *values) {
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

void prefetch_to_device(int *values) {
#if CUDART_VERSION >= 13000
    CHECK(cudaMemPrefetchAsync(values, N * sizeof(int), {cudaMemLocationTypeDevice, 0}, 0));
#else
    CHECK(cudaMemPrefetchAsync(values, N * sizeof(int), 0));
#endif
}

int count_wrong(const int *values, int step) {
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += values[i] != i + step;
    return wrong;
}

int main() {
    int *watched, *left_alone, *prefetched, wrong = 0;
    CHECK(cudaMallocManaged(&watched, N * sizeof(int)));
    CHECK(cudaMallocManaged(&left_alone, N * sizeof(int)));
    CHECK(cudaMallocManaged(&prefetched, N * sizeof(int)));
    for (int i = 0; i < N; i++)
        watched[i] = left_alone[i] = prefetched[i] = i;

    for (int step = 1; step <= STEPS; step++) {
        increment<<<N / 256, 256>>>(watched);
        wrong += count_wrong(watched, step);
    }

    for (int step = 1; step <= STEPS; step++)
        increment<<<N / 256, 256>>>(left_alone);
    wrong += count_wrong(left_alone, STEPS);

    prefetch_to_device(prefetched);
    for (int step = 1; step <= STEPS; step++)
        increment<<<N / 256, 256>>>(prefetched);
    wrong += count_wrong(prefetched, STEPS);

    printf("%d values are wrong\n", wrong);
    for (int *values : {watched, left_alone, prefetched})
        CHECK(cudaFree(values));
    return wrong != 0;
}
