// Four kernels read the same number of floats, from different places.
#include "../course.h"

__global__ void coalesced(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}

__global__ void shifted(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i + 1];
}

__global__ void strided(const float *in, float *out, int stride) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * stride];
}

__global__ void scattered(const float *in, float *out, const int *places) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[places[i]];
}

int main(int argc, char **argv) {
    const int n = 32768, threads = 256, stride = argc > 1 ? atoi(argv[1]) : 8;
    std::vector<float> numbers = random_numbers<float>(n * stride + 1, 1000), expected(n);
    std::vector<int> random = random_numbers<int>(n, n * stride);
    float *in = upload(numbers), *out = allocate<float>(n);
    int *places = upload(random), wrong = 0;

    coalesced<<<n / threads, threads>>>(in, out);
    for (int i = 0; i < n; i++)
        expected[i] = numbers[i];
    wrong += verify("coalesced", out, expected);

    shifted<<<n / threads, threads>>>(in, out);
    for (int i = 0; i < n; i++)
        expected[i] = numbers[i + 1];
    wrong += verify("shifted", out, expected);

    strided<<<n / threads, threads>>>(in, out, stride);
    for (int i = 0; i < n; i++)
        expected[i] = numbers[i * stride];
    wrong += verify("strided", out, expected);

    scattered<<<n / threads, threads>>>(in, out, places);
    for (int i = 0; i < n; i++)
        expected[i] = numbers[random[i]];
    wrong += verify("scattered", out, expected);

    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    CHECK(cudaFree(places));
    return wrong != 0;
}
