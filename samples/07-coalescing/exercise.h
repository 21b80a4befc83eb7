// Marks the exercise of lesson 7.
#include "../course.h"

__global__ void add_matrices(const float *a, const float *b, float *sum, int n);

int main() {
    const int n = 128;
    std::vector<float> left = random_numbers<float>(n * n, 1000);
    std::vector<float> right = random_numbers<float>(n * n, 1000), expected(n * n);
    for (int i = 0; i < n * n; i++)
        expected[i] = left[i] + right[i];
    float *a = upload(left), *b = upload(right), *sum = allocate<float>(n * n);
    add_matrices<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, sum, n);
    int wrong = verify("add_matrices", sum, expected);
    CHECK(cudaFree(a));
    CHECK(cudaFree(b));
    CHECK(cudaFree(sum));
    return wrong != 0;
}
