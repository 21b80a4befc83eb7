// Marks the exercise of lesson 15.
#include "../course.h"

constexpr int COLUMNS = 256, WINDOW = 6;

__global__ void moving_sum(const int *in, int *out, int rows);

int main() {
    const int rows = 40, n = rows * COLUMNS;
    std::vector<int> table = random_numbers<int>(n, 1000), expected(n);
    for (int i = 0; i < n; i++)
        for (int back = 0; back < WINDOW && back <= i / COLUMNS; back++)
            expected[i] += table[i - back * COLUMNS];
    int *in = upload(table), *out = allocate<int>(n);
    moving_sum<<<1, COLUMNS>>>(in, out, rows);
    int wrong = verify("moving_sum", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
