// Fills every part of a record. The files beside it were made from it: do not move its lines.
#include "vendor/scan one.cuh"

#include <cstdio>
#include <nvtx3/nvToolsExt.h>

__managed__ int tally;

__global__ void count(int *total) {
    *total += 1; // naïve: "lost" <updates> & more
}

__global__ void excused(int *total) {
    *total += 2;
}

__global__ void stride(float *data) {
    __shared__ float tile[32][32];
    tile[threadIdx.x][0] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x % 2)
        data[8 * threadIdx.x] = tile[31 - threadIdx.x][0];
}

__global__ void overrun(int *values) {
    values[256] = 1;
}

__global__ void note() {
    atomicAdd(&tally, 1);
}

int main() {
    int *values, *lost, *also_lost, host[16] = {};
    cudaMalloc(&values, 1024);
    cudaMalloc(&lost, 16);
    cudaMalloc(&also_lost, 32);
    cudaMemset(values, 0, 1024);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    nvtxRangePushA("upload ↑");
    for (int i = 0; i < 16; i++)
        cudaMemcpy(values + i, host + i, sizeof(int), cudaMemcpyHostToDevice);
    count<<<1, 2>>>(values);
    nvtxRangePop();
    nvtxMarkA("half-way");
    cudaMemcpy(host, values, sizeof(int), cudaMemcpyDeviceToHost);
    excused<<<2, 1>>>(values);
    stride<<<1, 32>>>((float *)values);
    overrun<<<1, 1>>>(values);
    sloppy<<<1, 32>>>(values);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    for (int round = 0; round < 3; round++) {
        note<<<1, 1, 0, stream>>>();
        if (round < 2)
            cudaStreamSynchronize(stream);
        tally++;
    }
    cudaSetDevice(7);
    cudaFree(values);
    printf("total %d\n", host[0]);
}
