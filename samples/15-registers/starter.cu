// Each thread goes down its column and writes the sum of the last WINDOW values.
// Keep the window in registers, and still load each value only once.
#include "exercise.h"

__global__ void moving_sum(const int *in, int *out, int rows) {
    int window[WINDOW] = {}, sum = 0;
    for (int row = 0; row < rows; row++) {
        int value = in[row * COLUMNS + threadIdx.x];
        sum += value - window[row % WINDOW];
        window[row % WINDOW] = value;
        out[row * COLUMNS + threadIdx.x] = sum;
    }
}
