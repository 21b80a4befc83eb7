// Append the even values to `kept`, in any order. *count starts at 0, and ends as their number.
// Use at most one atomic on global memory in each block.
#include "exercise.h"

__global__ void keep_even(const int *values, int *kept, int *count) {
    int value = values[blockIdx.x * blockDim.x + threadIdx.x];
    if (value % 2 == 0)
        kept[(*count)++] = value;
}
