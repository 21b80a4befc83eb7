// Two blocks of four threads each say who they are.
#include <cstdio>

__global__ void hello() {
    printf("Hello from thread %d of block %d\n", threadIdx.x, blockIdx.x);
}

int main() {
    hello<<<2, 4>>>();
    printf("The host has launched the kernel\n");
    return cudaDeviceSynchronize() != cudaSuccess;
}
