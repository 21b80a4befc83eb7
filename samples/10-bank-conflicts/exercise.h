// Marks the exercise of lesson 10.
#include "../course.h"

constexpr int THREADS = 128, SYMBOLS = 16;

__global__ void count_repeats(const int *symbols, int rows, int *repeats);

int main() {
    const int rows = 64;
    std::vector<int> table = random_numbers<int>(rows * THREADS, SYMBOLS), expected(THREADS);
    for (int column = 0; column < THREADS; column++) {
        int seen[SYMBOLS] = {};
        for (int row = 0; row < rows; row++)
            expected[column] += seen[table[row * THREADS + column]]++;
    }
    int *symbols = upload(table), *repeats = allocate<int>(THREADS);
    count_repeats<<<1, THREADS>>>(symbols, rows, repeats);
    int wrong = verify("count_repeats", repeats, expected);
    CHECK(cudaFree(symbols));
    CHECK(cudaFree(repeats));
    return wrong != 0;
}
