// One of these tables does not belong in constant memory. Move that one.
__constant__ int palette[256];
__constant__ int adjustment[2];

__global__ void recolour(int *image) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    image[i] = palette[image[i]] * adjustment[0] + adjustment[1];
}

#include "exercise.h"
