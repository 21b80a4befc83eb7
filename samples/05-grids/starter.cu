// Mirror an image from left to right. The grid has two dimensions, and covers the image.
#include "exercise.h"

__global__ void mirror(const int *in, int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * height + x] = in[y * height + (width - x)];
}
