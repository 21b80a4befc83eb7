// Allocation in stream order, and the accounts that a pool keeps.
#include <cstdint>
#include <cstdio>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))

void accounts(const char *when, cudaMemPool_t pool) {
    printf("%s:", when);
    for (int a = cudaMemPoolAttrReservedMemCurrent; a <= cudaMemPoolAttrUsedMemHigh; a++) {
        uint64_t value = 1;
        cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)a, &value);
        printf(" %llu", (unsigned long long)value);
    }
    printf("\n");
}

int main() {
    cudaMemPool_t standard, own, current;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaDeviceGetDefaultMemPool(&standard, 0);
    accounts("at first", standard);
    char *a, *b;
    cudaMallocAsync(&a, 1 << 20, stream);
    cudaMallocAsync(&b, 4096, stream);
    cudaStreamSynchronize(stream);
    accounts("two allocations", standard);
    SHOW(cudaFreeAsync(a, stream));
    SHOW(cudaFree(b));
    SHOW(cudaFreeAsync(nullptr, stream));
    cudaStreamSynchronize(stream);

    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    SHOW(cudaMemPoolCreate(&own, &properties));
    uint64_t keep = UINT64_MAX;
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrReleaseThreshold, &keep));
    SHOW(cudaMemPoolSetAttribute(own, cudaMemPoolAttrUsedMemCurrent, &keep));
    SHOW(cudaDeviceSetMemPool(0, own));
    cudaMallocAsync(&a, 1 << 20, stream);
    cudaFreeAsync(a, stream);
    cudaStreamSynchronize(stream);
    accounts("kept", own);
    cudaMemPoolTrimTo(own, 0);
    accounts("trimmed", own);
    cudaMemAccessDesc access = {properties.location, cudaMemAccessFlagsProtReadWrite};
    SHOW(cudaMemPoolSetAccess(own, &access, 1));
    SHOW(cudaMemPoolDestroy(own));
    SHOW(cudaMemPoolDestroy(standard));
    cudaDeviceGetMemPool(&current, 0);
    printf("back to the default pool: %d\n", current == standard);

    // Far more than the device has, but never at one time.
    int failures = 0;
    for (int i = 0; i < 200; i++) {
        failures += cudaMallocAsync(&a, 1 << 30, stream) != cudaSuccess;
        cudaFreeAsync(a, stream);
    }
    SHOW(cudaStreamSynchronize(stream));
    printf("failures %d\n", failures);
    return 0;
}
