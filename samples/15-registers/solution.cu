// Each thread goes down its column and writes the sum of the last WINDOW values.
// The values move along the window, so that every index is known when compiling.
#include "exercise.h"

__global__ void moving_sum(const int *in, int *out, int rows) {
    int window[WINDOW] = {}, sum = 0;
    for (int row = 0; row < rows; row++) {
        int value = in[row * COLUMNS + threadIdx.x];
        sum += value - window[0];
#pragma unroll
        for (int k = 0; k < WINDOW - 1; k++)
            window[k] = window[k + 1];
        window[WINDOW - 1] = value;
        out[row * COLUMNS + threadIdx.x] = sum;
    }
}
