// What nvcc accepts, and clang only once the source is translated.
// hardware: skip
#include <cstdio>

struct Counter {
    __device__ int next();
    int peek() const;
    int value;
};
int Counter::next() { return ++value; }
__device__ int Counter::peek() const { return value; }

int twice(int);
__host__ __device__ int twice(int x) { return 2 * x; }

__global__ void declared(int x) { printf("declared %d\n", twice(x + 1)); }

template <class T> __device__ unsigned volume(const T &size) { return size.x * size.y * size.z; }

__global__ void coordinates() {
    auto mine = threadIdx;
    mine.x += 10;
    auto [x, y, z] = blockIdx;
    const unsigned &width = blockDim.x;
    if (threadIdx.x == 1 && threadIdx.y == 2 && x == 1)
        printf("%u %u %u %u %d\n", mine.x, y + z, width, volume(blockDim), (int)sizeof gridDim);
}

struct Seeded { int x = 1; };
struct Plain { Plain() {} int x; };

__global__ void shared_forms() {
    Seeded __shared__ first[2], second;
    static __shared__ Plain third;
    extern __shared__ float alone;
    extern __shared__ int tile[4][4];
    first[1].x = 2, second.x = 3, third.x = 4;
    tile[0][0] = 0;
    alone = 0;
    printf("%d %g %d\n", first[1].x + second.x + third.x, alone, (int)sizeof tile);
}

__global__ void others(int turns) {
    unsigned lane, sum = 0;
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
#pragma unroll 0
    for (int i = 0; i < turns; i++)
        sum += i;
#pragma unroll
#pragma unroll
    for (int i = 0; i < 3; i++)
        sum += 0 < i < 2;
    Counter counter = {4};
    counter.next();
    if (lane == 2)
        printf("%u %d\n", sum, counter.peek());
}

int main(int argc, char **) {
    int zeros[argc + 1][argc + 2] = {{0}};
    declared<<<1, 1>>>(zeros[1][2]);
    coordinates<<<{2, 1}, {2, 3}>>>();
    shared_forms<<<1, 1, 64>>>();
    others<<<1, 3>>>(4);
    return cudaDeviceSynchronize();
}
