// Lay out Reading so that a thread can load one with a single instruction. Keep the fields' types.
struct alignas(16) Reading {
    double value;
    float weight;
    short sensor;
    bool valid;
};

__global__ void weigh(const Reading *readings, double *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Reading r = readings[i];
    out[i] = r.valid * (r.value * r.weight + r.sensor);
}

#include "exercise.h"
