// One stream copies and another computes. Make the kernel wait for the copy, but not the host.
#include "exercise.h"

void enqueue(const int *pinned, int *device, cudaStream_t copier, cudaStream_t worker) {
    CHECK(cudaMemcpyAsync(device, pinned, N * sizeof(int), cudaMemcpyHostToDevice, copier));
    square<<<N / 256, 256, 0, worker>>>(device);
}
