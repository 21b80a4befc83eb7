// Marks the exercise of lesson 6 with 64 KB of numbers.
#include "../course.h"

// Reverses n values in place, in one block that has room for them all in shared memory.
__global__ void reverse_in_block(int *values, int n) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        tile[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        values[i] = tile[n - 1 - i];
}

void reverse(int *values, int n);

int main() {
    const int n = 16384;
    std::vector<int> numbers = random_numbers<int>(n, 1000);
    int *values = upload(numbers);
    reverse(values, n);
    int wrong = verify("reverse", values, std::vector<int>(numbers.rbegin(), numbers.rend()));
    CHECK(cudaFree(values));
    return wrong != 0;
}
