// One stream copies and another computes. Make the kernel wait for the copy, but not the host.
#include "exercise.h"

void enqueue(const int *pinned, int *device, cudaStream_t copier, cudaStream_t worker) {
    cudaEvent_t copied;
    CHECK(cudaEventCreate(&copied));
    CHECK(cudaMemcpyAsync(device, pinned, N * sizeof(int), cudaMemcpyHostToDevice, copier));
    CHECK(cudaEventRecord(copied, copier));
    CHECK(cudaStreamWaitEvent(worker, copied));
    square<<<N / 256, 256, 0, worker>>>(device);
    CHECK(cudaEventDestroy(copied)); // the wait that is already queued still holds
}
