// Marks the exercise of lesson 5 on an image that is neither square nor a whole number of blocks.
#include "../course.h"

__global__ void mirror(const int *in, int *out, int width, int height);

int main() {
    const int width = 50, height = 30;
    std::vector<int> image = random_numbers<int>(width * height, 256), expected;
    for (int y = 0; y < height; y++)
        for (int x = width - 1; x >= 0; x--)
            expected.push_back(image[y * width + x]);
    int *in = upload(image), *out = upload(std::vector<int>(width * height));
    mirror<<<dim3(4, 2), dim3(16, 16)>>>(in, out, width, height);
    int wrong = verify("mirror", out, expected);
    CHECK(cudaFree(in));
    CHECK(cudaFree(out));
    return wrong != 0;
}
