/*
 * Lets a plain C++ compiler build and run kernels, as the reference for cusim's results.
 * Blocks run one after another. A block's threads are coroutines that yield where they must wait.
 */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;

inline u64 mix(u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

#ifdef __CUDACC__
#define LAUNCH(kernel, grid, block, ...) kernel<<<grid, block>>>(__VA_ARGS__)
#else
#include <ucontext.h>

#define LAUNCH(kernel, grid, block, ...) run_grid(grid, block, [&] { kernel(__VA_ARGS__); })
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))

enum { cudaMemcpyDefault };

#define cudaMalloc(pointer, size) (*(void **)(pointer) = malloc(size))
#define cudaMallocHost cudaMalloc
#define cudaMallocManaged cudaMalloc
#define cudaMemcpy(to, from, size, kind) memcpy(to, from, size)
#define cudaMemcpyToSymbol(symbol, from, size) memcpy(&symbol, from, size)
#define cudaMemcpyFromSymbol(to, symbol, size) memcpy(to, &symbol, size)
#define cudaMemset memset
#define cudaFree free
#define cudaFreeHost free
#define cudaDeviceSynchronize() 0

struct dim3 {
    u32 x, y, z;

    dim3(u32 x = 1, u32 y = 1, u32 z = 1) : x(x), y(y), z(z) {}

    u32 size() const { return x * y * z; }

    dim3 place_of(u32 rank) const { return dim3(rank % x, rank / x % y, rank / x / y); }
};

static dim3 threadIdx, blockIdx, blockDim, gridDim;

static struct Thread {
    ucontext_t context;
    bool done;
    u64 offered; /* to its warp */
    char stack[1 << 18];
} host_threads[1024];

static ucontext_t host_scheduler;
static u32 host_rank, host_waiting_lanes[32];

template <class Kernel> void run_block(Kernel &kernel) {
    static Kernel *running;
    running = &kernel;
    for (Thread *thread = host_threads; thread < host_threads + blockDim.size(); thread++) {
        getcontext(&thread->context);
        thread->context.uc_stack = {thread->stack, 0, sizeof thread->stack};
        thread->context.uc_link = &host_scheduler;
        thread->done = false;
        void (*start)() = [] { (*running)(), host_threads[host_rank].done = true; };
        makecontext(&thread->context, start, 0);
    }
    for (u32 left = blockDim.size(); left;)
        for (host_rank = 0; host_rank < blockDim.size(); host_rank++)
            if (!host_threads[host_rank].done) {
                threadIdx = blockDim.place_of(host_rank);
                swapcontext(&host_scheduler, &host_threads[host_rank].context);
                left -= host_threads[host_rank].done;
            }
}

template <class Kernel> void run_grid(dim3 grid, dim3 block, Kernel kernel) {
    gridDim = grid, blockDim = block;
    for (u32 rank = 0; rank < grid.size(); rank++)
        blockIdx = grid.place_of(rank), run_block(kernel);
}

inline void let_others_run() {
    swapcontext(&host_threads[host_rank].context, &host_scheduler);
}

inline int __syncthreads_count(int holds) {
    static u32 arrived, generation;
    static int count, total;
    const u32 mine = generation;
    count += holds != 0;
    if (++arrived == blockDim.size())
        total = count, count = arrived = 0, generation++;
    while (generation == mine)
        let_others_run();
    return total;
}

#define __syncthreads() __syncthreads_count(0)
#define __syncthreads_or(holds) (__syncthreads_count(holds) != 0)
#define __syncthreads_and(holds) (__syncthreads_count(!(holds)) == 0)

inline void __syncwarp(u32 mask) {
    u32 &waiting = host_waiting_lanes[host_rank / 32];
    waiting |= 1U << host_rank % 32;
    if ((waiting & mask) == mask)
        waiting &= ~mask;
    while (waiting >> host_rank % 32 & 1)
        let_others_run();
}

template <class T> T __shfl_sync(u32 mask, T value, u32 lane, u32 width = 32) {
    memcpy(&host_threads[host_rank].offered, &value, sizeof value);
    __syncwarp(mask);
    memcpy(&value, &host_threads[host_rank / width * width + lane % width].offered, sizeof value);
    __syncwarp(mask);
    return value;
}

template <class T> T __shfl_up_sync(u32 mask, T value, u32 step, u32 width) {
    return __shfl_sync(mask, value, host_rank - (host_rank % width >= step ? step : 0), width);
}

template <class T> T __shfl_down_sync(u32 mask, T value, u32 step, u32 width) {
    return __shfl_sync(mask, value, host_rank + (host_rank % width + step < width ? step : 0),
                       width);
}

template <class T> T __shfl_xor_sync(u32 mask, T value, u32 flip, u32 width) {
    return __shfl_sync(mask, value, host_rank ^ flip, width);
}

inline u32 __ballot_sync(u32 mask, int holds) {
    u32 votes = 0;
    host_threads[host_rank].offered = holds != 0;
    __syncwarp(mask);
    for (u32 lane = 0; lane < 32; lane++)
        votes |= u32(host_threads[host_rank / 32 * 32 + lane].offered & 1) << lane;
    __syncwarp(mask);
    return votes & mask;
}

#define atomicAdd(at, value) (*(at) += (value))
#define atomicXor(at, value) (*(at) ^= (value))
#define atomicMax(at, value) (*(at) = max(*(at), value))
#define atomicMin(at, value) (*(at) = min(*(at), value))

template <class T> T min(T a, T b) {
    return a < b ? a : b;
}

template <class T> T max(T a, T b) {
    return a > b ? a : b;
}

inline u64 __brevll(u64 x) {
    u64 reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

inline int __clzll(u64 x) {
    return x ? __builtin_clzll(x) : 64;
}

inline u32 __byte_perm(u64 low, u64 high, u32 selectors) {
    u32 result = 0;
    for (int n = 0; n < 4; n++)
        result |= u32(u8((high << 32 | low) >> 8 * (selectors >> 4 * n & 7))) << 8 * n;
    return result;
}

#define __nv_bswap32 __builtin_bswap32
#define __nv_bswap64 __builtin_bswap64
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll

/* clang-format off */
inline i32 __mulhi(i64 a, i64 b) { return a * b >> 32; }
inline u32 __umulhi(u64 a, u64 b) { return a * b >> 32; }
inline i64 __mul64hi(i128 a, i128 b) { return a * b >> 64; }
inline u64 __umul64hi(u128 a, u128 b) { return a * b >> 64; }
inline i32 __mul24(u32 a, u32 b) { return i64(i32(a << 8) >> 8) * (i32(b << 8) >> 8); }
inline i32 __hadd(i64 a, i64 b) { return (a + b) >> 1; }
inline u32 __urhadd(u64 a, u64 b) { return (a + b + 1) >> 1; }
inline u32 __sad(i64 a, i64 b, u32 c) { return llabs(a - b) + c; }
inline u32 __funnelshift_l(u64 low, u64 high, u32 n) { return (high << 32 | low) << n % 32 >> 32; }
inline u32 __funnelshift_rc(u64 low, u64 high, u32 n) { return (high << 32 | low) >> min(n, 32U); }
inline i32 __clz(u32 x) { return __clzll(x) - 32; }
inline u32 __brev(u32 x) { return __brevll(x) >> 32; }

/* clang-format on */
#endif
