// Broken: threads that count the same value overwrite each other's counts.
#include "../course.h"

constexpr int BINS = 16;

__global__ void histogram(const int *values, int n, int *bins) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        bins[values[i]]++;
}

int main() {
    const int n = 8192;
    std::vector<int> numbers = random_numbers<int>(n, BINS), zeros(BINS);
    int *values = upload(numbers), *bins = upload(zeros);

    histogram<<<4, 256>>>(values, n, bins);

    int total = 0;
    for (int count : download(bins, BINS))
        total += count;
    printf("counted %d of %d values\n", total, n);
    CHECK(cudaFree(values));
    CHECK(cudaFree(bins));
    return total != n;
}
