// Each thread counts the pairs of equal symbols in its column, with counters in shared memory.
// A row is a multiple of 32 words long, so all the counters of thread t lie in bank t % 32.
#include "exercise.h"

__global__ void count_repeats(const int *symbols, int rows, int *repeats) {
    __shared__ int seen[SYMBOLS][THREADS];
    int t = threadIdx.x, pairs = 0;
    for (int symbol = 0; symbol < SYMBOLS; symbol++)
        seen[symbol][t] = 0;
    for (int row = 0; row < rows; row++)
        pairs += seen[symbols[row * THREADS + t]][t]++;
    repeats[t] = pairs;
}
