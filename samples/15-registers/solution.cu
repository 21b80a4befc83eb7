// Each thread finds the eighth largest value in its column. No value is negative.
// A new value sinks through the sorted array, so every index is known when compiling.
#include "exercise.h"

__global__ void eighth_largest(const int *in, int *out, int rows) {
    int best[RANK] = {}; // the largest first
    for (int row = 0; row < rows; row++) {
        int value = in[row * COLUMNS + threadIdx.x];
#pragma unroll
        for (int k = 0; k < RANK; k++) {
            int smaller = min(best[k], value);
            best[k] = max(best[k], value);
            value = smaller;
        }
    }
    out[threadIdx.x] = best[RANK - 1];
}
