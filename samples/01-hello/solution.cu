// Print the squares of 0 to 7, one from each of eight threads.
#include <cstdio>

__global__ void squares() {
    int number = threadIdx.x;
    printf("%d squared is %d\n", number, number * number);
}

int main() {
    squares<<<1, 8>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
