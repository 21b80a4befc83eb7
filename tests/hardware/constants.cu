// Measures the constants of sim/profile/architecture.h on a real GPU. Each kernel loads one part
// of the hardware and nothing else.
//
//     nvcc -arch=native -o constants constants.cu && ./constants
#include <algorithm>
#include <cstdio>
#include <vector>

static cudaDeviceProp gpu;
static double cycles_per_ms;
static long long *ticks;
static char *arena;
static const size_t ARENA_BYTES = 1 << 30;
static const int STEPS = 1024;

template <typename Launch> double cycles_of(Launch launch) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float best = 1e9f, ms;
    for (int round = 0; round < 5; round++) {
        cudaEventRecord(start);
        launch();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&ms, start, stop);
        best = std::min(best, ms);
    }
    return best * cycles_per_ms;
}

static void print_ticks(const char *name, int steps = STEPS) {
    long long host;
    cudaMemcpy(&host, ticks, sizeof host, cudaMemcpyDeviceToHost);
    printf("%-44s %8.1f cycles\n", name, (double)host / steps);
}

// ---- Latencies: one warp, each step waiting for the last.

#define TIMED(step)                                                                                \
    long long start = clock64();                                                                   \
    _Pragma("unroll 32") for (int k = 0; k < STEPS; k++) step;                                     \
    *ticks = clock64() - start;

template <typename T> __global__ void multiply_add(T *x, long long *ticks) {
    T value = x[0], factor = x[1];
    TIMED(value = value * factor + factor)
    *x = value;
}

__global__ void special(float *x, long long *ticks) {
    float value = *x;
    TIMED(asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(value)))
    *x = value;
}

__global__ void branch(int *x, int turns, long long *ticks) {
    int value = *x;
    long long start = clock64();
#pragma unroll 1
    for (int k = threadIdx.x; k < turns; k++)
        value ^= value << 1;
    *ticks = clock64() - start;
    *x = value;
}

__global__ void barrier(long long *ticks){TIMED(__syncthreads())}

__global__ void chase_shared(int *x, int stride, long long *ticks) {
    __shared__ int next[1024];
    int at = threadIdx.x * stride;
    next[at] = at;
    __syncthreads();
    TIMED(at = next[at])
    *x = at;
}

__global__ void link(void **cells, size_t count, size_t gap) {
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        cells[i * gap] = &cells[(i + 1) % count * gap];
}

template <bool PAST_L1> __global__ void chase(void **at, void **end, long long *ticks) {
    TIMED(at = (void **)(PAST_L1 ? __ldcg((unsigned long long *)at)
                                 : __ldca((unsigned long long *)at)))
    *end = at;
}

static void latencies() {
    multiply_add<<<1, 32>>>((float *)arena, ticks);
    print_ticks("arithmetic");
    multiply_add<<<1, 32>>>((double *)arena, ticks);
    print_ticks("double precision");
    special<<<1, 32>>>((float *)arena, ticks);
    print_ticks("special function");
    branch<<<1, 1>>>((int *)arena, STEPS, ticks);
    print_ticks("a turn of a short loop");
    for (int threads : {32, 256, 1024}) {
        barrier<<<1, threads>>>(ticks);
        printf("%4d threads: ", threads);
        print_ticks("barrier");
    }
    for (int stride : {1, 32}) {
        chase_shared<<<1, 32>>>((int *)arena, stride, ticks);
        print_ticks(stride == 1 ? "shared memory" : "shared memory, 32 wavefronts");
    }
    void **cells = (void **)arena, **end = (void **)(ticks + 1), **host;
    link<<<1, 256>>>(cells, 4, 16);
    chase<false><<<1, 1>>>(cells, end, ticks);
    print_ticks("L1");
    link<<<1, 256>>>(cells, STEPS, 16);
    for (int round = 0; round < 2; round++)
        chase<true><<<1, 1>>>(cells, end, ticks);
    print_ticks("L2");
    cudaMemset(arena + ARENA_BYTES / 2, 0, ARENA_BYTES / 2);
    chase<true><<<1, 1>>>(cells, end, ticks);
    print_ticks("DRAM");
    cudaMallocHost(&host, STEPS * 128);
    link<<<1, 256>>>(host, STEPS, 16);
    chase<true><<<1, 1>>>(host, end, ticks);
    print_ticks("pinned host memory");
}

// ---- Rates: every multiprocessor full.

__global__ void nothing() {}

__global__ void store_once(int *out) {
    out[blockIdx.x * 32 + threadIdx.x] = 0;
}

__constant__ float table[1024];

__global__ void read_constants(float *out) {
    float sum = 0;
    for (int k = 0; k < STEPS; k++)
        sum += table[(threadIdx.x % 32 + k) % 64];
    out[threadIdx.x] = sum;
}

enum Action { READ_L1, READ_L2, WRITE, ADD_INTEGER, ADD_FLOAT };

// Lanes lie `gap` words apart, within `mask` + 1 words.
template <Action ACTION> __global__ void touch(unsigned *data, unsigned gap, unsigned mask) {
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
#pragma unroll 16
    for (unsigned k = 0; k < STEPS; k++) {
        unsigned *word = &data[(thread + k * 4128) * gap & mask];
        if (ACTION == READ_L1 || ACTION == READ_L2)
            sum += ACTION == READ_L1 ? __ldca(word) : __ldcg(word);
        else if (ACTION == WRITE)
            __stcg(word, k);
        else if (ACTION == ADD_INTEGER)
            atomicAdd(word, thread);
        else
            atomicAdd((float *)word, 1.0f);
    }
    if (sum == 12345)
        *data = sum;
}

// Cycles of one multiprocessor for each warp's request.
template <Action ACTION> double per_request(unsigned gap, unsigned bytes, int blocks) {
    double cycles =
        cycles_of([=] { touch<ACTION><<<blocks, 1024>>>((unsigned *)arena, gap, bytes / 4 - 1); });
    return cycles / (32.0 * STEPS * blocks) * std::min(blocks, gpu.multiProcessorCount);
}

__global__ void stream(const float4 *in, float *out) {
    float4 v = in[blockIdx.x * (size_t)blockDim.x + threadIdx.x];
    if (v.x + v.y + v.z + v.w == 12345)
        *out = 1;
}

static void rates() {
    const int all = 2 * gpu.multiProcessorCount, in_l2 = 8 << 20, many = 1 << 20;
    const char *format = "%-44s %8.2f\n";
    double sms = gpu.multiProcessorCount;
    printf(format, "cycles between block starts",
           cycles_of([] { nothing<<<many, 32>>>(); }) * sms / many);
    int alone = gpu.sharedMemPerBlockOptin;
    cudaFuncSetAttribute(store_once, cudaFuncAttributeMaxDynamicSharedMemorySize, alone);
    printf(format, "cycles until a block's place is taken",
           cycles_of([=] { store_once<<<many / 8, 32, alone>>>((int *)arena); }) * sms /
               (many / 8));
    printf(format, "nanoseconds a launch, back to back",
           cycles_of([] {
               for (int k = 0; k < 1000; k++)
                   nothing<<<1, 32>>>();
           }) / cycles_per_ms *
               1e3);
    printf(format, "cycles a constant address",
           cycles_of([=] { read_constants<<<all, 1024>>>((float *)arena); }) / (64.0 * 32 * STEPS));
    printf(format, "L1 lines a cycle", 32 / per_request<READ_L1>(33, 64 << 10, all));
    printf(format, "L2 read sectors a cycle", 4 / per_request<READ_L2>(1, in_l2, all));
    printf(format, "L2 read sectors a cycle, 32 a request",
           32 / per_request<READ_L2>(8, in_l2, all));
    printf(format, "L2 read lines a cycle", 32 / per_request<READ_L2>(32, in_l2, all));
    printf(format, "L2 write sectors a cycle", 4 / per_request<WRITE>(1, in_l2, all));
    printf(format, "L2 write lines a cycle", 32 / per_request<WRITE>(32, in_l2, all));
    printf(format, "L2 atomic sectors a cycle", 4 / per_request<ADD_INTEGER>(1, in_l2, all));
    printf(format, "L2 atomic lines a cycle", 32 / per_request<ADD_INTEGER>(32, in_l2, all));
    printf(format, "sectors a cycle into one multiprocessor",
           32 / per_request<READ_L2>(8, in_l2, 1));
    printf(format, "sectors a cycle out of one multiprocessor",
           4 / per_request<WRITE>(1, in_l2, 1));
    for (unsigned bytes : {4, 32, 128, 512, 1024, 4096}) {
        double visits = std::max(4u, 128 / bytes) * 16.0;
        printf("cycles an atomic sector within %4u bytes     %8.2f integer %8.2f float\n", bytes,
               per_request<ADD_INTEGER>(1, bytes, 16) / visits,
               per_request<ADD_FLOAT>(1, bytes, 16) / visits);
    }
    int memory_khz;
    cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, 0);
    double ms = cycles_of([] {
                    stream<<<ARENA_BYTES / 16 / 512, 512>>>((float4 *)arena, (float *)ticks);
                }) /
                cycles_per_ms;
    printf(format, "share of the pins' bandwidth",
           ARENA_BYTES / ms / (memory_khz * 2.0 * gpu.memoryBusWidth / 8));
}

int main() {
    int khz;
    cudaGetDeviceProperties(&gpu, 0);
    cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
    cycles_per_ms = khz;
    cudaMalloc(&ticks, 2 * sizeof *ticks);
    cudaMalloc(&arena, ARENA_BYTES);
    cudaMemset(arena, 0, ARENA_BYTES);
    printf("%s\n", gpu.name);
    latencies();
    rates();
    return cudaDeviceSynchronize() != cudaSuccess;
}
