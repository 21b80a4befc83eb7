// Marks the exercise of lesson 9.
#include "../course.h"

constexpr int THREADS = 128;

__global__ void spread(int *ring, int steps);

int main() {
    const int steps = 4;
    std::vector<int> expected = random_numbers<int>(THREADS, 10);
    int *ring = upload(expected);
    spread<<<1, THREADS>>>(ring, steps);
    for (int step = 0; step < steps; step++) {
        std::vector<int> old = expected;
        for (int i = 0; i < THREADS; i++)
            expected[i] = old[(i + THREADS - 1) % THREADS] + old[(i + 1) % THREADS];
    }
    int wrong = verify("spread", ring, expected);
    CHECK(cudaFree(ring));
    return wrong != 0;
}
