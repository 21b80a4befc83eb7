// Marks the exercise of lesson 13. The values may be kept in any order.
#include "../course.h"

__global__ void keep_even(const int *values, int *kept, int *count);

int main() {
    const int n = 2048, threads = 256, limit = 100;
    std::vector<int> numbers = random_numbers<int>(n, limit), expected(limit), found(limit);
    for (int number : numbers)
        expected[number] += number % 2 == 0;
    int *values = upload(numbers), *kept = upload(std::vector<int>(n)), *count = upload<int>({0});
    keep_even<<<n / threads, threads>>>(values, kept, count);
    for (int number : download(kept, download(count, 1)[0]))
        found.at(number)++;
    for (int *array : {values, kept, count})
        CHECK(cudaFree(array));
    return verify("how often each value was kept", found, expected) != 0;
}
