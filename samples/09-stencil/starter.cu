// In each step, every cell of a ring becomes the sum of its two neighbours. Remove the race.
#include "exercise.h"

__global__ void spread(int *ring, int steps) {
    __shared__ int cells[THREADS];
    int t = threadIdx.x, left = (t + THREADS - 1) % THREADS, right = (t + 1) % THREADS;
    cells[t] = ring[t];
    for (int step = 0; step < steps; step++) {
        __syncthreads();
        cells[t] = cells[left] + cells[right];
    }
    ring[t] = cells[t];
}
