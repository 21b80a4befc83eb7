// Every call is checked, and the launch twice. The argument is the number of threads in a block.
#include "../course.h"

__global__ void count_up(int *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = i;
}

int main(int argc, char **argv) {
    const int n = 2048, threads = argc > 1 ? atoi(argv[1]) : 256;
    int values[n], *d_values;
    CHECK(cudaMalloc(&d_values, sizeof values));
    CHECK(cudaMemset(d_values, 0, sizeof values));

    count_up<<<n / threads, threads>>>(d_values);
    CHECK(cudaGetLastError());      // could it start?
    CHECK(cudaDeviceSynchronize()); // did it run to its end?

    CHECK(cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_values));

    printf("the last value is %d\n", values[n - 1]);
    return values[n - 1] != n - 1;
}
