// Dense matrices: products in several tilings, triangles, and shortest paths.
#include "common.h"

template <typename T, int TILE, int PAD>
__global__ void product(const T *a, const T *b, T *c, int n) {
    __shared__ T left[TILE][TILE + PAD], right[TILE][TILE + PAD];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    T sum = 0;
    for (int t = 0; t < (n + TILE - 1) / TILE; t++) {
        left[y][x] = row < n && t * TILE + x < n ? a[row * n + t * TILE + x] : 0;
        right[y][x] = col < n && t * TILE + y < n ? b[(t * TILE + y) * n + col] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}

__global__ void product_dynamic(const float *a, const float *b, float *c, int n, int tile) {
    extern __shared__ float tiles[];
    float *left = tiles, *right = tiles + tile * tile, sum = 0;
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
    for (int base = 0; base < n; base += tile) {
        left[y * tile + x] = a[row * n + base + x];
        right[y * tile + x] = b[(base + y) * n + col];
        __syncthreads();
        for (int k = 0; k < tile; k++)
            sum += left[y * tile + k] * right[k * tile + x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

// Each thread keeps a 4 x 4 corner of a 64 x 64 tile in registers.
__global__ void product_registers(const float *a, const float *b, float *c, int n) {
    __shared__ float left[64 * 8], right[8 * 64];
    int t = threadIdx.x, row = t / 16 * 4, col = t % 16 * 4;
    float sum[4][4] = {}, from_left[4], from_right[4];
    for (int base = 0; base < n; base += 8) {
        for (int i = t; i < 512; i += 256) {
            left[i] = a[(blockIdx.y * 64 + i / 8) * n + base + i % 8];
            right[i] = b[(base + i / 64) * n + blockIdx.x * 64 + i % 64];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            for (int i = 0; i < 4; i++)
                from_left[i] = left[(row + i) * 8 + k];
            for (int j = 0; j < 4; j++)
                from_right[j] = right[k * 64 + col + j];
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++)
                    sum[i][j] += from_left[i] * from_right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            c[(blockIdx.y * 64 + row + i) * n + blockIdx.x * 64 + col + j] = sum[i][j];
}

__global__ void gram(const float *a, float *c, int n) {
    __shared__ float rows[32][32], others[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    rows[y][x] = a[(blockIdx.y * 32 + y) * n + x];
    others[y][x] = a[(blockIdx.x * 32 + y) * n + x];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; k++)
        sum += rows[y][k] * others[x][k];
    c[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

__global__ void accumulate_in_place(const float *a, const float *x, float *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    y[row] = 0;
    for (int k = 0; k < n; k++)
        y[row] += a[k * n + row] * x[k];
}

__global__ void triangle_times_vector(const float *a, const float *x, float *y, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k <= row; k++)
        sum += a[row * n + k] * x[k];
    y[row] = sum;
}

__global__ void staged_vector(const float *a, const float *x, float *y, int n) {
    __shared__ float part[64];
    int row = blockIdx.x * 64 + threadIdx.x;
    float sum = 0;
    for (int base = 0; base < n; base += 64) {
        part[threadIdx.x] = x[base + threadIdx.x];
        __syncthreads();
        for (int k = 0; k < 64; k++)
            sum += a[(base + k) * n + row] * part[k];
        __syncthreads();
    }
    y[row] = sum;
}

__global__ void eliminate(float *a, int n, int pivot) {
    int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    if (row > pivot && col > pivot)
        a[row * n + col] -= a[row * n + pivot] * a[pivot * n + col];
}

__global__ void shortest_paths(int *distance, int n) {
    __shared__ int tile[16][16];
    int x = threadIdx.x, y = threadIdx.y, i = (blockIdx.x * 16 + y) * n + blockIdx.x * 16 + x;
    tile[y][x] = distance[i];
    __syncthreads();
    for (int k = 0; k < 16; k++) {
        int through = tile[y][k] + tile[k][x];
        __syncthreads();
        if (through < tile[y][x])
            tile[y][x] = through;
        __syncthreads();
    }
    distance[i] = tile[y][x];
}

__global__ void nearest_centre(const float *points, const float *centres, int *label, int k,
                               int dims) {
    extern __shared__ float near[];
    for (int i = threadIdx.x; i < k * dims; i += blockDim.x)
        near[i] = centres[i];
    __syncthreads();
    int p = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < k; c++) {
        float sum = 0;
        for (int d = 0; d < dims; d++) {
            float gap = points[p * dims + d] - near[c * dims + d];
            sum += gap * gap;
        }
        if (sum < least)
            least = sum, best = c;
    }
    label[p] = best;
}

__global__ void scores(const float *queries, const float *keys, float *out) {
    __shared__ float key[32][16];
    float query[16];
    int t = threadIdx.x, row = blockIdx.x * 32 + t;
    for (int d = 0; d < 16; d++) {
        query[d] = queries[row * 16 + d];
        key[t][d] = keys[t * 16 + d];
    }
    __syncthreads();
    for (int j = 0; j < 32; j++) {
        float sum = 0;
        for (int d = 0; d < 16; d++)
            sum += query[d] * key[j][d];
        out[row * 32 + j] = sum;
    }
}

int main() {
    const int n = 64;
    float *a = device_random<float>(n * n, 5), *b = device_random<float>(n * n, 5),
          *c = device_zeros<float>(n * n);
    double *wide = device_random<double>(n * n, 5), *wide_out = device_zeros<double>(n * n);
    int *whole = device_random<int>(n * n, 50);
    product<float, 16, 0><<<dim3(4, 4), dim3(16, 16)>>>(a, b, c, 50);
    report("product_ragged", c, n * n);
    product<float, 16, 1><<<dim3(4, 4), dim3(16, 16)>>>(a, b, c, n);
    report("product_padded", c, n * n);
    product<float, 8, 0><<<dim3(8, 8), dim3(8, 8)>>>(a, b, c, n);
    report("product_8", c, n * n);
    product<double, 16, 0><<<dim3(4, 4), dim3(16, 16)>>>(wide, wide, wide_out, n);
    report("product_double", wide_out, n * n);
    product_dynamic<<<dim3(4, 4), dim3(16, 16), 512 * sizeof(float)>>>(a, b, c, n, 16);
    report("product_dynamic", c, n * n);
    product_registers<<<1, 256>>>(a, b, c, n);
    report("product_registers", c, n * n);
    gram<<<dim3(2, 2), dim3(32, 32)>>>(a, c, n);
    report("gram", c, n * n);
    accumulate_in_place<<<1, n>>>(a, b, c, n);
    report("accumulate_in_place", c, n);
    triangle_times_vector<<<1, n>>>(a, b, c, n);
    report("triangle_times_vector", c, n);
    staged_vector<<<1, 64>>>(a, b, c, n);
    report("staged_vector", c, n);
    eliminate<<<dim3(4, 4), dim3(16, 16)>>>(a, n, 5);
    report("eliminate", a, n * n);
    shortest_paths<<<4, dim3(16, 16)>>>(whole, n);
    report("shortest_paths", whole, n * n);
    nearest_centre<<<2, 128, 48 * sizeof(float)>>>(a, b, whole, 8, 6);
    report("nearest_centre", whole, 256);
    scores<<<4, 32>>>(a, b, c);
    report("scores", c, n * n);
    free_all();
}
