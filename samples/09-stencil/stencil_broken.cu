// Broken: a thread reads the tile before its neighbours have filled it.
#include "../course.h"

constexpr int RADIUS = 3, THREADS = 64;

// `in` has 2 * RADIUS more elements than `out`.
__global__ void stencil(const int *in, int *out) {
    __shared__ int tile[THREADS + 2 * RADIUS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t;

    tile[t] = in[i];
    if (t < 2 * RADIUS)
        tile[t + THREADS] = in[i + THREADS];

    int sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += tile[t + k];
    out[i] = sum;
}

int main() {
    const int n = 2 * THREADS;
    std::vector<int> numbers = random_numbers<int>(n + 2 * RADIUS, 10), expected(n);
    for (int i = 0; i < n; i++)
        for (int k = 0; k <= 2 * RADIUS; k++)
            expected[i] += numbers[i + k];

    int *in = upload(numbers), *out = allocate<int>(n);
    stencil<<<n / THREADS, THREADS>>>(in, out);
    int wrong = verify("stencil", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
