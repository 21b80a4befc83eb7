// Marks the exercise of lesson 8. It is included after Point and its kernel.
#include "../course.h"

int main() {
    const int n = 4096, threads = 256;
    std::vector<Point> points(n);
    std::vector<float> expected(n);
    for (int i = 0; i < n; i++) {
        int x = i % 100, y = i % 7, z = i / 100;
        points[i].x = x;
        points[i].y = y;
        points[i].z = z;
        expected[i] = x * x + y * y + z * z;
    }
    Point *in = upload(points);
    float *out = allocate<float>(n);
    squared_length<<<n / threads, threads>>>(in, out);
    printf("a Point has %zu bytes, aligned to %zu\n", sizeof(Point), alignof(Point));
    int wrong = verify("squared_length", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
