// Broken: the host reads the results before they have arrived.
#include "../course.h"

__global__ void twice(int *values) {
    values[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
}

int main() {
    const int chunks = 4, chunk = 1 << 17, n = chunks * chunk;
    const size_t bytes = chunk * sizeof(int);
    int *host, *device = allocate<int>(n);
    CHECK(cudaMallocHost(&host, n * sizeof(int)));
    for (int i = 0; i < n; i++)
        host[i] = i;

    cudaStream_t streams[chunks];
    for (int k = 0; k < chunks; k++) {
        int *here = host + k * chunk, *there = device + k * chunk;
        CHECK(cudaStreamCreate(&streams[k]));
        CHECK(cudaMemcpyAsync(there, here, bytes, cudaMemcpyHostToDevice, streams[k]));
        twice<<<chunk / 256, 256, 0, streams[k]>>>(there);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpyAsync(here, there, bytes, cudaMemcpyDeviceToHost, streams[k]));
    }

    int wrong = 0;
    for (int i = 0; i < n; i++)
        wrong += host[i] != 2 * i;
    printf("%d of %d values are wrong\n", wrong, n);

    for (cudaStream_t stream : streams)
        CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFree(device));
    CHECK(cudaFreeHost(host));
    return wrong != 0;
}
