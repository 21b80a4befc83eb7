// Each thread finds the eighth largest value in its column. No value is negative.
// Keep `best` in registers, and still load each value only once.
#include "exercise.h"

__global__ void eighth_largest(const int *in, int *out, int rows) {
    int best[RANK] = {};
    for (int row = 0; row < rows; row++) {
        int value = in[row * COLUMNS + threadIdx.x], weakest = 0;
        for (int k = 1; k < RANK; k++)
            if (best[k] < best[weakest])
                weakest = k;
        best[weakest] = max(best[weakest], value);
    }
    int least = best[0];
    for (int k = 1; k < RANK; k++)
        least = min(least, best[k]);
    out[threadIdx.x] = least;
}
