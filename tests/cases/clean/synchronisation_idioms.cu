// Correct: the ways in which real programs order their threads, none of which is a race.
// hardware: skip
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>

constexpr int BLOCKS = 6, THREADS = 96;

__device__ unsigned tickets, lock, ready;
__device__ int cells[BLOCKS * THREADS];

// The last block reads without a fence of its own, and resets the counter with a plain store.
__global__ void lastBlock(int *out) {
    __shared__ bool last;
    cells[blockIdx.x * THREADS + threadIdx.x] = threadIdx.x;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        last = atomicAdd(&tickets, 1) == gridDim.x - 1;
    __syncthreads();
    if (!last)
        return;
    for (int b = 0; b < BLOCKS; b++)
        atomicAdd(out, cells[b * THREADS + (threadIdx.x + 40) % THREADS]);
    if (threadIdx.x == 0)
        tickets = 0;
}

__global__ void everyThreadLocks(int *out) {
    for (bool done = false; !done;)
        if (atomicExch(&lock, 1) == 0) {
            __threadfence();
            *out += 1;
            __threadfence();
            *(volatile unsigned *)&lock = 0;
            done = true;
        }
}

__global__ void compareAndSwapLoop(int *out) {
    int old = *out, assumed;
    do {
        assumed = old;
        old = atomicCAS(out, assumed, assumed + 2);
    } while (old != assumed);
}

__global__ void sameValue(int *out) {
    if (threadIdx.x % 3 == 0)
        *out = 1 + blockIdx.x / BLOCKS;
}

__global__ void releaseAcquire(int *out) {
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> turn(ready);
    if (threadIdx.x != 0)
        return;
    while (turn.load(cuda::memory_order_acquire) != blockIdx.x) {
    }
    *out = *out * 2 + 1;
    turn.store((blockIdx.x + 1) % BLOCKS, cuda::memory_order_release);
}

// The flag goes back and forth, so each thread overwrites a value that the other wrote.
__global__ void pingPong(int *out) {
    __shared__ volatile int turn;
    __shared__ int ball;
    if (threadIdx.x == 0)
        turn = ball = 0;
    __syncthreads();
    for (int round = 0; round < 3 && threadIdx.x % 64 == 0; round++) {
        int me = threadIdx.x / 64;
        while (turn != me) {
        }
        __threadfence_block();
        ball++;
        __threadfence_block();
        turn = 1 - me;
    }
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out, ball);
}

// Every lane has its value before the shuffle, so lane 0 may then overwrite it.
__global__ void writeAfterShuffle(int *out) {
    int *cell = &cells[blockIdx.x * THREADS + threadIdx.x / 32];
    int sum = *cell;
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, *cell = sum);
}

__global__ void tiles(int *out) {
    __shared__ int slots[THREADS];
    auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    slots[threadIdx.x] = threadIdx.x;
    tile.sync();
    atomicAdd(out, slots[threadIdx.x ^ 7]);
}

__global__ void wholeGrid(int *out) {
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank(), sum = 0;
    for (int round = 0; round < 2; round++) {
        cells[i] = i + round;
        grid.sync();
        sum += cells[BLOCKS * THREADS - 1 - i];
        grid.sync();
    }
    atomicAdd(out, sum);
}

struct Flags {
    unsigned low : 3, high : 9;
    char letter;
    long long unused;
};

// Undefined bits are copied, masked away, or computed with and never kept.
__global__ void harmlessGarbage(int *out) {
    __shared__ Flags copies[THREADS];
    __shared__ int half[THREADS];
    Flags flags;
    flags.low = threadIdx.x;
    flags.letter = 'a';
    copies[threadIdx.x] = flags;
    if (threadIdx.x < THREADS / 2)
        half[threadIdx.x] = 1;
    __syncthreads();
    int doubled = 2 * half[threadIdx.x], maybe;
    if (threadIdx.x % 2)
        maybe = 5;
    atomicAdd(out, copies[threadIdx.x ^ 1].low + (threadIdx.x < THREADS / 2 ? doubled : 0) +
                       (threadIdx.x % 2 ? maybe : 0));
}

// The store goes through a pointer that is no argument.
__global__ void throughTable(int **table) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        **table += 9;
}

static int *out;

static void show(const char *name) {
    int result;
    cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    cudaMemset(out, 0, sizeof result);
    printf("%s %d\n", name, result);
}

#define RUN(kernel) (kernel<<<BLOCKS, THREADS>>>(out), show(#kernel))

int main() {
    int **table;
    cudaMalloc(&out, sizeof *out);
    cudaMemset(out, 0, sizeof *out);
    RUN(lastBlock);
    RUN(everyThreadLocks);
    RUN(compareAndSwapLoop);
    RUN(sameValue);
    RUN(releaseAcquire);
    RUN(pingPong);
    RUN(writeAfterShuffle);
    RUN(tiles);
    RUN(harmlessGarbage);
    void *arguments[] = {&out};
    cudaLaunchCooperativeKernel((void *)wholeGrid, BLOCKS, THREADS, arguments);
    show("wholeGrid");
    cudaMalloc(&table, sizeof out);
    cudaMemcpy(table, &out, sizeof out, cudaMemcpyHostToDevice);
    throughTable<<<BLOCKS, THREADS>>>(table);
    show("throughTable");
    cudaFree(table);
    cudaFree(out);
    return 0;
}
