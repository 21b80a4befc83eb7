// Marks the exercise of lesson 2.
#include "../course.h"

void double_all(int *values, int n);

int main() {
    std::vector<int> values = random_numbers<int>(100, 1000), expected = values;
    for (int &value : expected)
        value *= 2;
    double_all(values.data(), 100);
    CHECK(cudaDeviceSynchronize());
    return verify("double_all", values, expected) != 0;
}
