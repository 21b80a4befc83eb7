// Asks the GPU how big its memories are, uses each of them, then asks for too much of two.
#include "../course.h"

__constant__ int scale = 3; // constant memory

__global__ void reverse(const int *in, int *out) { // both point to global memory
    extern __shared__ int tile[];                  // shared memory; the launch gives its size
    int t = threadIdx.x;                           // a register
    tile[t] = in[t];
    __syncthreads();
    out[t] = scale * tile[blockDim.x - 1 - t];
}

int main() {
    cudaDeviceProp gpu;
    CHECK(cudaGetDeviceProperties(&gpu, 0));
    printf("global memory:   %zu MB\n", gpu.totalGlobalMem >> 20);
    printf("constant memory: %zu KB\n", gpu.totalConstMem >> 10);
    printf("shared memory:   %zu KB a block\n", gpu.sharedMemPerBlock >> 10);
    printf("registers:       %d a block\n", gpu.regsPerBlock);

    int *in = upload<int>({1, 2, 3, 4}), *out = allocate<int>(4);
    reverse<<<1, 4, 4 * sizeof(int)>>>(in, out);
    int wrong = verify<int>("reverse", out, {12, 9, 6, 3});

    reverse<<<1, 4, gpu.sharedMemPerBlock + 1>>>(in, out);
    printf("too much shared memory: %s\n", cudaGetErrorString(cudaGetLastError()));

    void *huge;
    printf("too much global memory: %s\n",
           cudaGetErrorString(cudaMalloc(&huge, gpu.totalGlobalMem + 1)));

    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
