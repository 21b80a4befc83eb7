// Marks the exercise of lesson 14. It is included after the two tables and their kernel.
#include "../course.h"

int main() {
    const int n = 4096, threads = 256;
    std::vector<int> colours = random_numbers<int>(256, 1000), pixels = random_numbers<int>(n, 256);
    const int gain_and_offset[2] = {3, 7};
    CHECK(cudaMemcpyToSymbol(palette, colours.data(), 256 * sizeof(int)));
    CHECK(cudaMemcpyToSymbol(adjustment, gain_and_offset, sizeof gain_and_offset));
    int *image = upload(pixels);
    recolour<<<n / threads, threads>>>(image);
    for (int &pixel : pixels)
        pixel = colours[pixel] * 3 + 7;
    int wrong = verify("recolour", image, pixels);
    CHECK(cudaFree(image));
    return wrong != 0;
}
