// Four bytes of padding make a Point the size of one aligned load.
struct alignas(16) Point {
    float x, y, z;
};

__global__ void squared_length(const Point *points, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Point p = points[i];
    out[i] = p.x * p.x + p.y * p.y + p.z * p.z;
}

#include "exercise.h"
