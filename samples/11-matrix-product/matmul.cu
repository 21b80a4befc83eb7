// Shared memory pays in a matrix product, which reuses its inputs, and not in a sum, which does
// not.
#include "../course.h"

constexpr int TILE = 16;

__global__ void product_naive(const float *a, const float *b, float *c, int n) {
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void product_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        __syncthreads(); // the tiles are full
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads(); // nobody needs them any more
    }
    c[row * n + column] = sum;
}

__global__ void sum_naive(const float *a, const float *b, float *c, int n) {
    int i = (blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x;
    c[i] = a[i] + b[i];
}

__global__ void sum_tiled(const float *a, const float *b, float *c, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, i = (blockIdx.y * TILE + y) * n + blockIdx.x * TILE + x;
    a_tile[y][x] = a[i];
    b_tile[y][x] = b[i];
    __syncthreads();
    c[i] = a_tile[y][x] + b_tile[y][x];
}

int main() {
    const int n = 128; // a multiple of TILE
    std::vector<float> left = random_numbers<float>(n * n, 10), product(n * n);
    std::vector<float> right = random_numbers<float>(n * n, 10), sum(n * n);
    for (int i = 0; i < n * n; i++) {
        sum[i] = left[i] + right[i];
        for (int k = 0; k < n; k++)
            product[i] += left[i / n * n + k] * right[k * n + i % n];
    }
    float *a = upload(left), *b = upload(right), *c = allocate<float>(n * n);

    dim3 block(TILE, TILE), grid(n / TILE, n / TILE);
    product_naive<<<grid, block>>>(a, b, c, n);
    int wrong = verify("product_naive", c, product);
    sum_naive<<<grid, block>>>(a, b, c, n);
    wrong += verify("sum_naive", c, sum);
    product_tiled<<<grid, block>>>(a, b, c, n);
    wrong += verify("product_tiled", c, product);
    sum_tiled<<<grid, block>>>(a, b, c, n);
    wrong += verify("sum_tiled", c, sum);

    for (float *matrix : {a, b, c})
        CHECK(cudaFree(matrix));
    return wrong != 0;
}
