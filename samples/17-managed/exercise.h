// Marks the exercise of lesson 17.
#include "../course.h"

constexpr int N = 1024;

__global__ void add_up(const int *values, int *total) {
    atomicAdd(total, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

int sum_of(const int *numbers);

int main() {
    std::vector<int> numbers = random_numbers<int>(N, 1000);
    int expected = 0;
    for (int number : numbers)
        expected += number;
    return verify("sum_of", std::vector<int>{sum_of(numbers.data())}, {expected}) != 0;
}
