// Marks the exercise of lesson 15.
#include "../course.h"

constexpr int COLUMNS = 256, RANK = 8;

__global__ void eighth_largest(const int *in, int *out, int rows);

int main() {
    const int rows = 40;
    std::vector<int> table = random_numbers<int>(rows * COLUMNS, 1000), expected(COLUMNS);
    for (int i = 0; i < rows * COLUMNS; i++) {
        int column = i % COLUMNS, no_less = 0;
        for (int row = 0; row < rows; row++)
            no_less += table[row * COLUMNS + column] >= table[i];
        if (no_less >= RANK && table[i] > expected[column])
            expected[column] = table[i];
    }
    int *in = upload(table), *out = allocate<int>(COLUMNS);
    eighth_largest<<<1, COLUMNS>>>(in, out, rows);
    int wrong = verify("eighth_largest", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
