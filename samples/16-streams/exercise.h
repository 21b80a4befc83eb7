// Marks the exercise of lesson 16.
#include "../course.h"

constexpr int N = 1024;

__global__ void square(int *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] *= values[i];
}

void enqueue(const int *pinned, int *device, cudaStream_t copier, cudaStream_t worker);

int main() {
    int *pinned, *device = upload(std::vector<int>(N));
    CHECK(cudaMallocHost(&pinned, N * sizeof(int)));
    std::vector<int> expected(N);
    for (int i = 0; i < N; i++) {
        pinned[i] = i;
        expected[i] = i * i;
    }
    cudaStream_t copier, worker;
    CHECK(cudaStreamCreate(&copier));
    CHECK(cudaStreamCreate(&worker));

    enqueue(pinned, device, copier, worker);

    CHECK(cudaStreamSynchronize(worker));
    int wrong = verify("square", device, expected);
    CHECK(cudaStreamDestroy(copier));
    CHECK(cudaStreamDestroy(worker));
    CHECK(cudaFree(device));
    CHECK(cudaFreeHost(pinned));
    return wrong != 0;
}
