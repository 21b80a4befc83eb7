// Marks the exercise of lesson 12. Each block's numbers are all below zero.
#include "../course.h"

constexpr int THREADS = 256;

__global__ void block_maximum(const int *in, int *maxima);

int main() {
    const int blocks = 16, n = blocks * THREADS;
    std::vector<int> numbers = random_numbers<int>(n, 1000000), expected(blocks, -1000000);
    for (int i = 0; i < n; i++) {
        numbers[i] -= 1000000;
        if (numbers[i] > expected[i / THREADS])
            expected[i / THREADS] = numbers[i];
    }
    int *in = upload(numbers), *maxima = allocate<int>(blocks);
    block_maximum<<<blocks, THREADS>>>(in, maxima);
    int wrong = verify("block_maximum", maxima, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(maxima));
    return wrong != 0;
}
