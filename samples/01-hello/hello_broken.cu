// Broken: the program ends without waiting for its kernel.
#include <cstdio>

__global__ void hello() {
    printf("Hello from thread %d of block %d\n", threadIdx.x, blockIdx.x);
}

int main() {
    hello<<<2, 4>>>();
    printf("The host has launched the kernel\n");
    return 0;
}
