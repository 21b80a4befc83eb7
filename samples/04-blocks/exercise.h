// Marks the exercise of lesson 4 with fewer elements than threads, and with more.
#include "../course.h"

__global__ void increment(int *values, int n);

int try_size(int n) {
    std::vector<int> expected = random_numbers<int>(n, 1000);
    int *values = upload(expected);
    increment<<<2, 64>>>(values, n);
    for (int &value : expected)
        value++;
    printf("%d elements, ", n);
    int wrong = verify("increment", values, expected);
    CHECK(cudaFree(values));
    return wrong;
}

int main() {
    return try_size(1000) || try_size(128) || try_size(100);
}
