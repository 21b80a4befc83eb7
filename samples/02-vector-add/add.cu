// The five steps of most CUDA programs: allocate, copy, launch, copy, free.
#include <cstdio>

__global__ void add(const int *a, const int *b, int *sum) {
    int i = threadIdx.x;
    sum[i] = a[i] + b[i];
}

int main() {
    const int n = 256;
    int a[n], b[n], sum[n];
    for (int i = 0; i < n; i++) {
        a[i] = i;
        b[i] = 10 * i;
    }

    int *d_a, *d_b, *d_sum;
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_sum, sizeof sum);

    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);

    add<<<1, n>>>(d_a, d_b, d_sum);

    cudaMemcpy(sum, d_sum, sizeof sum, cudaMemcpyDeviceToHost);

    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_sum);

    int wrong = 0;
    for (int i = 0; i < n; i++)
        wrong += sum[i] != a[i] + b[i];
    printf("%d + %d = %d, and %d of %d sums are wrong\n", a[5], b[5], sum[5], wrong, n);
    return wrong != 0;
}
