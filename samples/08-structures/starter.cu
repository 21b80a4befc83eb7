// Lay out Reading so that a thread can load one with a single instruction. Keep the fields' types.
struct Reading {
    bool valid;
    double value;
    short sensor;
    float weight;
};

__global__ void weigh(const Reading *readings, double *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Reading r = readings[i];
    out[i] = r.valid * (r.value * r.weight + r.sensor);
}

#include "exercise.h"
