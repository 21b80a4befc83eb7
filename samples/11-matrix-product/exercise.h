// Marks the exercise of lesson 11 on matrices of four and a half tiles a side.
#include "../course.h"

constexpr int TILE = 16;

__global__ void product(const float *a, const float *b, float *c, int n);

int main() {
    const int n = 72, tiles = (n + TILE - 1) / TILE;
    std::vector<float> left = random_numbers<float>(n * n, 10);
    std::vector<float> right = random_numbers<float>(n * n, 10), expected(n * n);
    for (int i = 0; i < n * n; i++)
        for (int k = 0; k < n; k++)
            expected[i] += left[i / n * n + k] * right[k * n + i % n];
    float *a = upload(left), *b = upload(right), *c = allocate<float>(n * n);
    product<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(a, b, c, n);
    int wrong = verify("product", c, expected);
    for (float *matrix : {a, b, c})
        CHECK(cudaFree(matrix));
    return wrong != 0;
}
