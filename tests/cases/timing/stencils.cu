// Convolutions from global and shared memory, and row and column sums.
#include "common.h"

__constant__ float mask[49];

__global__ void direct(const float *in, const float *weights, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int dy = -3; dy <= 3; dy++)
        for (int dx = -3; dx <= 3; dx++)
            if (y + dy >= 0 && y + dy < n && x + dx >= 0 && x + dx < n)
                sum += in[(y + dy) * n + x + dx] * weights[(dy + 3) * 7 + dx + 3];
    out[y * n + x] = sum;
}

__global__ void tiled(const float *in, float *out, int n) {
    __shared__ float tile[14][38];
    for (int i = threadIdx.y * 32 + threadIdx.x; i < 14 * 38; i += 256) {
        int x = blockIdx.x * 32 + i % 38 - 3, y = blockIdx.y * 8 + i / 38 - 3;
        tile[i / 38][i % 38] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 7; dy++)
        for (int dx = 0; dx < 7; dx++)
            sum += tile[threadIdx.y + dy][threadIdx.x + dx] * mask[dy * 7 + dx];
    out[(blockIdx.y * 8 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = sum;
}

__global__ void five_points(const float *in, float *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y,
        i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}

__global__ void sum_lines(const float *in, float *out, int n, int between, int along) {
    int line = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[line * between + k * along];
    out[line] = sum;
}

__global__ void sum_rows_by_warp(const float *in, float *out, int n) {
    int row = blockIdx.x * 8 + threadIdx.x / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32)
        sum += in[row * n + k];
    for (int gap = 16; gap; gap /= 2)
        sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0)
        out[row] = sum;
}

int main() {
    const int n = 2048;
    float *in = device_zeros<float>(n * n), *out = device_zeros<float>(n * n),
          *weights = device_zeros<float>(49);
    direct<<<dim3(32, 128), dim3(32, 8)>>>(in, weights, out, 1024);
    direct<<<dim3(256, 16), dim3(4, 64)>>>(in, weights, out, 1024);
    tiled<<<dim3(32, 128), dim3(32, 8)>>>(in, out, 1024);
    five_points<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(in, out, n);
    five_points<<<dim3(n, n / 256), dim3(1, 256)>>>(in, out, n);
    sum_lines<<<n / 128, 128>>>(in, out, n, n, 1);
    sum_lines<<<n / 128, 128>>>(in, out, n, 1, n);
    sum_rows_by_warp<<<n / 8, 256>>>(in, out, n);
    return finish();
}
