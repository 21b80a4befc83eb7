// Queries of unfinished work, a host that spins on mapped memory, and one that awaits a callback.
// hardware: skip
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))

__global__ void dawdle(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;)
        __nanosleep(100000);
}

__global__ void announce(int *value, volatile int *flag) {
    *value = 42;
    __threadfence_system();
    *flag = 1;
}

void CUDART_CB raiseFlag(void *flag) {
    static_cast<std::atomic<bool> *>(flag)->store(true);
}

int main() {
    cudaStream_t stream;
    cudaEvent_t start, stop;
    cudaStreamCreate(&stream);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float elapsed = -1;
    cudaEventRecord(start, stream);
    dawdle<<<1, 1, 0, stream>>>(100000000);
    cudaEventRecord(stop, stream);
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamQuery(0));
    SHOW(cudaGetLastError());
    SHOW(cudaEventElapsedTime(&elapsed, start, stop));
    SHOW(cudaGetLastError());
    while (cudaEventQuery(stop) == cudaErrorNotReady)
        continue;
    SHOW(cudaEventElapsedTime(&elapsed, start, stop));
    printf("between 25 and 100 ms: %d\n", elapsed > 25 && elapsed < 100);

    int *mapped;
    cudaHostAlloc(&mapped, 2 * sizeof(int), cudaHostAllocMapped);
    mapped[0] = mapped[1] = 0;
    announce<<<1, 1, 0, stream>>>(mapped, mapped + 1);
    while (!((volatile int *)mapped)[1])
        continue;
    printf("announced %d\n", mapped[0]);

    std::atomic<bool> called(false);
    cudaLaunchHostFunc(stream, raiseFlag, &called);
    while (!called)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    printf("called back\n");
    SHOW(cudaFreeHost(mapped));
    return 0;
}
