// Broken: the launch fails, and nothing looks.
#include "../course.h"

__global__ void count_up(int *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = i;
}

int main() {
    const int n = 2048, threads = 2048;
    int values[n], *d_values;
    cudaMalloc(&d_values, sizeof values);
    cudaMemset(d_values, 0, sizeof values);

    count_up<<<n / threads, threads>>>(d_values);

    cudaMemcpy(values, d_values, sizeof values, cudaMemcpyDeviceToHost);
    cudaFree(d_values);

    printf("the last value is %d\n", values[n - 1]);
    return values[n - 1] != n - 1;
}
