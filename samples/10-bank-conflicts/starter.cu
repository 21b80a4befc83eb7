// Each thread counts the pairs of equal symbols in its column, with counters in shared memory.
// Arrange the counters so that no input can cause a bank conflict.
#include "exercise.h"

__global__ void count_repeats(const int *symbols, int rows, int *repeats) {
    __shared__ int seen[THREADS][SYMBOLS];
    int t = threadIdx.x, pairs = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        seen[t][symbol] = 0;
    for (int row = 0; row < rows; row++)
        pairs += seen[t][symbols[row * THREADS + t]]++;
    repeats[t] = pairs;
}
