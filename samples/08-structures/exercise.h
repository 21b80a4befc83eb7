// Marks the exercise of lesson 8. It is included after Reading and its kernel.
#include "../course.h"

int main() {
    const int n = 4096, threads = 256;
    std::vector<Reading> readings(n);
    std::vector<double> expected(n);
    for (int i = 0; i < n; i++) {
        readings[i].valid = i % 3 != 0;
        readings[i].value = i;
        readings[i].weight = 0.5f;
        readings[i].sensor = i % 7;
        expected[i] = (i % 3 != 0) * (i * 0.5 + i % 7);
    }
    Reading *in = upload(readings);
    double *out = allocate<double>(n);
    weigh<<<n / threads, threads>>>(in, out);
    printf("a Reading has %zu bytes, aligned to %zu\n", sizeof(Reading), alignof(Reading));
    int wrong = verify("weigh", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
