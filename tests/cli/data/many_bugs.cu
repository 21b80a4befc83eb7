// One bug in each kernel. The marks are model-labelled: every marked line must be named by a
// finding of its kind, and no finding may begin on any other.
#include <cstdio>

__device__ int lock, flag;

__global__ void flagClearedLate(int *out) {
    if (threadIdx.x == 0)
        *out = 0; // expect: race
    if (threadIdx.x % 64 == 0)
        *out = 1; // expect: race
}

__global__ void noFenceAfterLock(volatile int *out) {
    if (threadIdx.x != 0)
        return;
    while (atomicCAS(&lock, 0, 1) != 0) {
    }
    if (blockIdx.x != 0)
        __threadfence();
    *out = blockIdx.x; // expect: race
    __threadfence();
    atomicExch(&lock, 0);
}

__global__ void noFenceAfterFlag(int *out) {
    if (threadIdx.x == 0 && blockIdx.x == 0) {
        out[0] = 5; // expect: race
        __threadfence();
        atomicExch(&flag, 1);
    } else if (threadIdx.x == 0) {
        while (atomicAdd(&flag, 0) == 0) {
        }
        out[blockIdx.x] = out[0]; // expect: race
    }
}

__global__ void shuffleIsNoBarrier(int *out) {
    __shared__ int slots[128];
    slots[threadIdx.x] = threadIdx.x; // expect: race
    int other = __shfl_xor_sync(0xffffffff, threadIdx.x, 1);
    out[blockIdx.x * 128 + threadIdx.x] = slots[other]; // expect: race
}

__global__ void syncwarpAcrossWarps(int *out) {
    __shared__ int slots[128];
    slots[threadIdx.x] = threadIdx.x; // expect: race
    __syncwarp();
    out[blockIdx.x * 128 + threadIdx.x] = slots[threadIdx.x ^ 32]; // expect: race
}

__global__ void oneByteOfAWord(int *out) {
    if (threadIdx.x == 0 && blockIdx.x == 0)
        ((char *)out)[6] = 1; // expect: race
    if (threadIdx.x == 9 && blockIdx.x == 2)
        out[2] = out[1]; // expect: race
}

__global__ void throughTable(int **table) {
    if (threadIdx.x == 0)
        (*table)[blockIdx.x] = (*table)[blockIdx.x + 1]; // expect: race
}

__global__ void copy(const int *from, int *to) {
    to[threadIdx.x] = from[threadIdx.x];
}

__global__ void useOfACopy(const int *from, int *out) {
    if (from[threadIdx.x] > 0) // expect: uninitialized-read
        out[threadIdx.x] = 1;
}

__global__ void garbageIndex(int *out) {
    int picks[4];
    for (int i = 0; i < 3; i++)
        picks[i] = i;
    atomicAdd(&out[picks[threadIdx.x % 4]], 1); // expect: uninitialized-read
}

__global__ void printedGarbage() {
    __shared__ int count;
    int copy = count; // expect: uninitialized-read
    printf("%d\n", copy); // expect: uninitialized-read
}

__global__ void heapGarbage(int *out) {
    int *block = (int *)malloc(2 * sizeof(int));
    block[0] = 1;
    *out = block[0] + block[1]; // expect: uninitialized-read
    free(block);
}

__global__ void absentLane(int *out) {
    if (threadIdx.x < 16)
        out[threadIdx.x] = __shfl_down_sync(0xffff, threadIdx.x, 8); // expect: warp-mask
}

int main() {
    int *out, *fresh, *copied, **table;
    cudaMalloc(&out, 4096);
    cudaMalloc(&fresh, 4096);
    cudaMalloc(&copied, 4096);
    cudaMalloc(&table, sizeof out);
    cudaMemset(out, 0, 4096);
    cudaMemset(copied, 0, 4096);
    cudaMemcpy(table, &out, sizeof out, cudaMemcpyHostToDevice);
    flagClearedLate<<<1, 128>>>(out);
    noFenceAfterLock<<<2, 32>>>(out);
    noFenceAfterFlag<<<2, 32>>>(out);
    shuffleIsNoBarrier<<<3, 128>>>(out);
    syncwarpAcrossWarps<<<3, 128>>>(out);
    oneByteOfAWord<<<3, 128>>>(out);
    throughTable<<<3, 128>>>(table);
    copy<<<1, 32>>>(fresh, copied);
    useOfACopy<<<1, 32>>>(copied, out);
    garbageIndex<<<3, 128>>>(out);
    printedGarbage<<<1, 1>>>();
    heapGarbage<<<1, 1>>>(out);
    absentLane<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    return 0;
}
