// Mirror an image from left to right. The grid has two dimensions, and covers the image.
#include "exercise.h"

__global__ void mirror(const int *in, int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = in[y * width + (width - 1 - x)];
}
