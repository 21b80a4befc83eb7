// Each thread tallies the digits in its column. One kernel's array fits in registers; one's cannot.
#include "../course.h"

constexpr int DIGITS = 10, ROWS = 32, COLUMNS = 1024;

__global__ void indexed_by_data(const int *digits, int *tallies) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int tally[DIGITS] = {};
    for (int row = 0; row < ROWS; row++)
        tally[digits[row * COLUMNS + column]]++;
    for (int d = 0; d < DIGITS; d++)
        tallies[d * COLUMNS + column] = tally[d];
}

__global__ void indexed_by_loop(const int *digits, int *tallies) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int tally[DIGITS] = {};
    for (int row = 0; row < ROWS; row++) {
        int digit = digits[row * COLUMNS + column];
#pragma unroll
        for (int d = 0; d < DIGITS; d++)
            tally[d] += digit == d;
    }
    for (int d = 0; d < DIGITS; d++)
        tallies[d * COLUMNS + column] = tally[d];
}

int main() {
    std::vector<int> table = random_numbers<int>(ROWS * COLUMNS, DIGITS);
    std::vector<int> expected(DIGITS * COLUMNS);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        expected[table[i] * COLUMNS + i % COLUMNS]++;
    int *digits = upload(table), *tallies = allocate<int>(2 * DIGITS * COLUMNS);

    indexed_by_data<<<COLUMNS / 256, 256>>>(digits, tallies);
    indexed_by_loop<<<COLUMNS / 256, 256>>>(digits, tallies + DIGITS * COLUMNS);

    int wrong = verify("indexed_by_data", tallies, expected);
    wrong += verify("indexed_by_loop", tallies + DIGITS * COLUMNS, expected);
    CHECK(cudaFree(digits));
    CHECK(cudaFree(tallies));
    return wrong != 0;
}
