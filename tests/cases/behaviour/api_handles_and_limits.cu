// Settings that a program reads back, registered memory, and arguments that CUDA refuses.
#include <cstdio>
#include <cstdlib>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))

__global__ void twice(int *values) {
    values[threadIdx.x] *= 2;
}

void notAKernel() {}

void limits() {
    size_t value = 0;
    for (int limit = 0; limit < 7; limit++) {
        value = 0;
        cudaError_t status = cudaDeviceGetLimit(&value, (cudaLimit)limit);
        printf("limit %d: %s %zu\n", limit, cudaGetErrorName(status), value);
    }
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
    cudaDeviceGetLimit(&value, cudaLimitStackSize);
    printf("stack %zu\n", value);
    SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    unsigned flags = 0;
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    cudaGetDeviceFlags(&flags);
    printf("device flags %u\n", flags);
    int answer = -1;
    SHOW(cudaDeviceGetAttribute(&answer, (cudaDeviceAttr)5000, 0));
    SHOW(cudaDeviceCanAccessPeer(&answer, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
}

void streams() {
    int least = 9, greatest = 9, priority = 9;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t stream;
    cudaEvent_t event;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100);
    cudaStreamGetPriority(stream, &priority);
    printf("priorities %d to %d, clamped to %d\n", least, greatest, priority);
    SHOW(cudaStreamDestroy(stream));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamCreateWithFlags(&stream, 64));
    SHOW(cudaEventCreateWithFlags(&event, 64));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaStreamWaitEvent(0, nullptr));
}

void registered() {
    int *values = (int *)aligned_alloc(4096, 8192), *onDevice;
    unsigned flags = 0;
    SHOW(cudaHostGetDevicePointer(&onDevice, values, 0));
    SHOW(cudaHostUnregister(values));
    SHOW(cudaHostRegister(values, 0, 0));
    SHOW(cudaHostRegister(values, 4096, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(values + 4, 64, 0));
    SHOW(cudaHostGetDevicePointer(&onDevice, values, 0));
    SHOW(cudaHostGetFlags(&flags, values));
    values[0] = 21;
    twice<<<1, 1>>>(onDevice);
    cudaDeviceSynchronize();
    printf("flags %u, value %d\n", flags, values[0]);
    SHOW(cudaFreeHost(values));
    SHOW(cudaHostUnregister(values + 4));
    SHOW(cudaHostUnregister(values));
    SHOW(cudaMallocHost(&values, 64));
    SHOW(cudaHostRegister(values, 64, 0));
    SHOW(cudaHostUnregister(values));
    SHOW(cudaFreeHost(values));
    SHOW(cudaFreeHost(nullptr));

    cudaPointerAttributes a;
    SHOW(cudaPointerGetAttributes(&a, &flags));
    printf("pageable: device %d, on the device %d, on the host %d\n", a.device, !!a.devicePointer,
           !!a.hostPointer);
    size_t pitch = 1;
    SHOW(cudaMallocPitch(&values, &pitch, 513, 2));
    printf("pitch %zu\n", pitch);
    cudaFree(values);
}

void kernels() {
    int blocks = -1, grid = 0, block = 0;
    size_t bytes = 0;
    SHOW(cudaLaunchKernel((const void *)notAKernel, 1, 1, nullptr, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, twice, 0, 0));
    const int shapes[][2] = {{96, 0}, {2048, 0}, {128, 20000}, {128, 49152}, {128, 60000}};
    for (auto shape : shapes) {
        cudaError_t status =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, twice, shape[0], shape[1]);
        printf("%d threads, %d bytes: %d blocks, %d\n", shape[0], shape[1], blocks, status);
    }
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice);
    printf("best: %d blocks of %d\n", grid, block);
    cudaOccupancyMaxPotentialBlockSize(&grid, &block, twice, 0, 200);
    printf("best up to 200: %d blocks of %d\n", grid, block);
    cudaOccupancyAvailableDynamicSMemPerBlock(&bytes, twice, 2, 128);
    printf("room for 2 blocks: %zu\n", bytes);
    int *values = nullptr;
    void *arguments[] = {&values};
    SHOW(cudaLaunchCooperativeKernel(twice, 265, 1024, arguments));
    SHOW(cudaFuncSetAttribute(twice, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
}

int main() {
    limits();
    streams();
    registered();
    kernels();
    return 0;
}
