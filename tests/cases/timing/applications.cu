// Softmax, sparse and dense products, sums and searches, each done a slow way and a better one.
#include "common.h"

__global__ void softmax_by_thread(const float *in, float *out, int width) {
    size_t row = (size_t)(blockIdx.x * blockDim.x + threadIdx.x) * width;
    float sum = 0;
    for (int i = 0; i < width; i++)
        sum += expf(in[row + i]);
    for (int i = 0; i < width; i++)
        out[row + i] = expf(in[row + i]) / sum;
}

__global__ void softmax_by_block(const float *in, float *out, int width) {
    __shared__ float part[128];
    int t = threadIdx.x, row = blockIdx.x * width;
    part[t] = 0;
    for (int i = t; i < width; i += 128)
        part[t] += expf(in[row + i]);
    for (int gap = 64; gap; gap /= 2) {
        __syncthreads();
        if (t < gap)
            part[t] += part[t + gap];
    }
    __syncthreads();
    for (int i = t; i < width; i += 128)
        out[row + i] = expf(in[row + i]) / part[0];
}

__global__ void fill_columns(int *columns, int rows) {
    unsigned i = blockIdx.x * 256 + threadIdx.x;
    columns[i] = (i * 2654435761u >> 9) % rows;
}

template <int LANES>
__global__ void sparse(const int *columns, const float *values, const float *x, float *y,
                       int length) {
    int thread = blockIdx.x * 256 + threadIdx.x, row = thread / LANES;
    float sum = 0;
    for (int k = row * length + thread % LANES; k < (row + 1) * length; k += LANES)
        sum += values[k] * x[columns[k]];
    for (int gap = LANES / 2; gap; gap /= 2)
        sum += __shfl_down_sync(~0u, sum, gap);
    if (thread % LANES == 0)
        y[row] = sum;
}

template <typename T> __global__ void product(const T *a, T *c, int n) {
    int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    T sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * a[k * n + col];
    c[row * n + col] = sum;
}

__global__ void product_in_place(const float *a, float *c, int n) {
    int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    for (int k = 0; k < n; k++)
        c[row * n + col] += a[row * n + k] * a[k * n + col];
}

__global__ void product_blocked(const float *a, float *c, int n) {
    __shared__ float left[16][64], right[16][64];
    int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
    float sum[4][4] = {};
    for (int base = 0; base < n; base += 16) {
        for (int i = t; i < 1024; i += 256) {
            left[i % 16][i / 16] = a[(blockIdx.y * 64 + i / 16) * n + base + i % 16];
            right[i / 64][i % 64] = a[(base + i / 64) * n + blockIdx.x * 64 + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] += left[k][y + i] * right[k][x + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(blockIdx.y * 64 + y + i) * n + blockIdx.x * 64 + x + j] = sum[i][j];
}

__global__ void sum_in_global(float *data, float *out) {
    float *own = data + blockIdx.x * 512;
    for (int gap = 256; gap; gap /= 2) {
        if (threadIdx.x < gap)
            own[threadIdx.x] += own[threadIdx.x + gap];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = own[0];
}

__global__ void sum_interleaved(const float *in, float *out) {
    extern __shared__ float part[];
    unsigned t = threadIdx.x;
    part[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0)
            part[t] += part[t + gap];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = part[0];
}

__global__ void search(const int *columns, int *out, int n) {
    int i = blockIdx.x * 256 + threadIdx.x, wanted = columns[i] * 16, low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (middle + (columns[middle] & 1) < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    out[i] = low;
}

__global__ void keep_odd(const int *in, int *out, int *count) {
    int value = in[blockIdx.x * 256 + threadIdx.x];
    if (value & 1)
        out[atomicAdd(count, 1)] = value;
}

int main() {
    const int n = 1 << 21, rows = n / 32, side = 512;
    float *in = device_zeros<float>(n), *out = device_zeros<float>(n);
    int *columns = device_zeros<int>(n), *count = device_zeros<int>(1);
    softmax_by_thread<<<n / 512 / 128, 128>>>(in, out, 512);
    softmax_by_block<<<n / 512, 128>>>(in, out, 512);
    fill_columns<<<n / 256, 256>>>(columns, rows);
    sparse<1><<<rows / 256, 256>>>(columns, in, in, out, 32);
    sparse<32><<<n / 256, 256>>>(columns, in, in, out, 32);
    dim3 grid(side / 16, side / 16), block(16, 16);
    product_in_place<<<grid, block>>>(in, out, side);
    product<<<grid, block>>>(in, out, side);
    product<<<grid, block>>>((double *)in, (double *)out, side);
    product_blocked<<<dim3(8, 8), 256>>>(in, out, side);
    sum_in_global<<<n / 512, 256>>>(in, out);
    sum_interleaved<<<n / 512, 512, 2048>>>(in, out);
    search<<<1024, 256>>>(columns, (int *)out, n);
    keep_odd<<<n / 256, 256>>>(columns, (int *)out, count);
    return finish();
}
