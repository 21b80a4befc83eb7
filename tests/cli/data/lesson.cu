// Something for every part of a report. The exports in tests/fuzz/export describe its transposes.
#include <cstdio>

const int N = 64;

template <int PAD> __global__ void transpose(const float *in, float *out) {
    __shared__ float tile[32][32 + PAD];
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * N + left + threadIdx.x];
    __syncthreads();
    out[(left + threadIdx.y) * N + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void every_other(float *data) {
    data[2 * threadIdx.x] = 1; // </script><img src=x onerror="document.title='run'"><!--
}

__global__ void count(int *total) {
    *total += 1;
}

int main() {
    static float host[N * N];
    float *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    for (int row = 0; row < N; row++)
        cudaMemcpy(in + row * N, host + row * N, N * sizeof(float), cudaMemcpyHostToDevice);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    transpose<0><<<dim3(2, 2), dim3(32, 32), 0, stream>>>(in, out);
    transpose<1><<<dim3(2, 2), dim3(32, 32), 0, stream>>>(in, out);
    every_other<<<1, 32>>>(out);

    int *total;
    cudaMallocManaged(&total, sizeof *total);
    for (int round = 0; round < 4; round++) {
        *total = 5;
        count<<<1, 2>>>(total);
        cudaDeviceSynchronize();
    }
    printf("total %d\n", *total);
    cudaStreamDestroy(stream);
    cudaFree(total);
    cudaFree(out);
}
