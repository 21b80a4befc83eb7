// What still works after a kernel has failed. Not even a reset brings the device back.
#include <cstdio>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))

__global__ void store(int *target) {
    *target = 1;
}

__global__ void say() {
    printf("an earlier kernel speaks\n");
}

int main() {
    int *good, device;
    cudaEvent_t event;
    cudaDeviceProp properties;
    cudaMalloc(&good, 64);
    cudaEventCreate(&event);
    say<<<1, 1>>>();
    store<<<1, 1>>>((int *)((char *)good + 1));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaGetDevice(&device));
    SHOW(cudaSetDevice(0));
    SHOW(cudaGetDeviceProperties(&properties, 0));
    SHOW(cudaEventRecord(event));
    SHOW(cudaEventDestroy(event));
    SHOW(cudaFree(nullptr));
    SHOW(cudaDeviceReset());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&good, 64));
    SHOW(cudaDeviceSynchronize());
    return 0;
}
