// A transpose through shared memory, with and without padding, and a kernel that only looks bad.
#include "../course.h"

constexpr int TILE = 32;

template <int PADDING> __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[TILE][TILE + PADDING];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    out[(left + y) * n + top + x] = tile[x][y];
}

__global__ void neighbours(const float *in, float *out) {
    __shared__ float row[TILE + 1];
    int t = threadIdx.x;
    row[t] = in[t];
    if (t == 0)
        row[TILE] = in[TILE];
    __syncthreads();
    out[t] = row[t] + row[t + 1];
}

int main() {
    const int n = 128;
    std::vector<float> matrix = random_numbers<float>(n * n, 1000), turned(n * n), sums(TILE);
    for (int i = 0; i < n * n; i++)
        turned[i] = matrix[i % n * n + i / n];
    for (int i = 0; i < TILE; i++)
        sums[i] = matrix[i] + matrix[i + 1];
    float *in = upload(matrix), *out = allocate<float>(n * n);

    dim3 block(TILE, TILE), grid(n / TILE, n / TILE);
    transpose<0><<<grid, block>>>(in, out, n);
    int wrong = verify("transpose<0>", out, turned);
    neighbours<<<1, TILE>>>(in, out);
    wrong += verify("neighbours", out, sums);
    transpose<1><<<grid, block>>>(in, out, n);
    wrong += verify("transpose<1>", out, turned);

    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
