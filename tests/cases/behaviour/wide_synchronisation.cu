// libcu++'s barriers, pipelines, latches and semaphores order plain accesses, so nothing here races.
// hardware: skip
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/semaphore>

namespace cg = cooperative_groups;
using cuda::thread_scope_block;
using cuda::thread_scope_device;

constexpr int Threads = 64, Batches = 5;

__device__ int input[Batches * Threads], total, guarded;
__device__ cuda::binary_semaphore<thread_scope_device> lock(1);

__global__ void fill() { input[threadIdx.x] = threadIdx.x * threadIdx.x % 101; }

__global__ void report() {
    printf("%d\n", total);
    total = 0;
}

__device__ void contribute(int value) {
    cuda::atomic_ref<int, thread_scope_device>(total) += value * (threadIdx.x + 1);
}

__global__ void split_barrier() {
    __shared__ cuda::barrier<thread_scope_block> barrier;
    __shared__ int ring[Threads];
    if (threadIdx.x == 0)
        init(&barrier, Threads);
    __syncthreads();
    int value = input[threadIdx.x];
    for (int round = 0; round < 3; round++) {
        ring[threadIdx.x] = value;
        auto token = barrier.arrive();
        value *= 2;
        barrier.wait(std::move(token));
        value += ring[(threadIdx.x + 33) % Threads];
        barrier.arrive_and_wait();
    }
    cuda::memcpy_async(cg::this_thread_block(), ring, input, sizeof ring, barrier);
    barrier.arrive_and_wait();
    contribute(value + ring[Threads - 1 - threadIdx.x]);
}

__global__ void two_stages() {
    __shared__ cuda::pipeline_shared_state<thread_scope_block, 2> state;
    __shared__ int stages[2][Threads];
    auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int used = 0, fetched = 0; used < Batches; used++) {
        for (; fetched < Batches && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], input + fetched * Threads,
                               sizeof stages[0], pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        sum = 3 * sum + stages[used % 2][Threads - 1 - threadIdx.x];
        pipeline.consumer_release();
    }
    contribute(sum);
}

__global__ void own_pipeline() {
    __shared__ int copies[2][Threads];
    auto pipeline = cuda::make_pipeline();
    for (int batch = 0; batch < 2; batch++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(&copies[batch][threadIdx.x], &input[batch * Threads + threadIdx.x],
                           sizeof(int), pipeline);
        pipeline.producer_commit();
    }
    for (int batch = 0; batch < 2; batch++) {
        pipeline.consumer_wait();
        contribute(copies[batch][threadIdx.x] << batch);
        pipeline.consumer_release();
    }
}

__global__ void latched() {
    __shared__ __align__(8) char place[sizeof(cuda::latch<thread_scope_block>)];
    __shared__ int offered[Threads];
    auto latch = (cuda::latch<thread_scope_block> *)place;
    if (threadIdx.x == 0)
        new (place) cuda::latch<thread_scope_block>(Threads);
    __syncthreads();
    offered[threadIdx.x] = input[threadIdx.x];
    latch->arrive_and_wait();
    contribute(offered[threadIdx.x ^ 37]);
}

__global__ void locked() {
    lock.acquire();
    int ticket = ++guarded;
    lock.release();
    atomicAdd(&total, ticket);
}

int main() {
    fill<<<1, Batches * Threads>>>();
    void (*kernels[])() = {split_barrier, two_stages, own_pipeline, latched, locked};
    for (auto kernel : kernels) {
        kernel<<<3, Threads>>>();
        report<<<1, 1>>>();
    }
    return cudaDeviceSynchronize();
}
