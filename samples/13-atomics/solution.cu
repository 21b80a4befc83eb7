// Append the even values to `kept`, in any order. *count starts at 0, and ends as their number.
// Each thread takes a place within its block, and one thread reserves room for the whole block.
#include "exercise.h"

__global__ void keep_even(const int *values, int *kept, int *count) {
    __shared__ int block_count, block_start;
    if (threadIdx.x == 0)
        block_count = 0;
    __syncthreads();

    int value = values[blockIdx.x * blockDim.x + threadIdx.x];
    bool keep = value % 2 == 0;
    int place = keep ? atomicAdd(&block_count, 1) : 0;
    __syncthreads();

    if (threadIdx.x == 0)
        block_start = atomicAdd(count, block_count);
    __syncthreads();

    if (keep)
        kept[block_start + place] = value;
}
