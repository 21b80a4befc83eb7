// One lane draws tickets for all. The others pass the shuffle a variable that they never set.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__device__ int draw_ticket(int *counter) {
    auto group = cg::coalesced_threads();
    int first;
    if (group.thread_rank() == 0)
        first = atomicAdd(counter, group.size());
    return group.shfl(first, 0) + group.thread_rank();
}

__global__ void draw(int *totals) {
    if (threadIdx.x % 3 == 0)
        atomicAdd(&totals[1], draw_ticket(&totals[0]));
}

int main() {
    int *totals, host[2];
    cudaMalloc(&totals, sizeof host);
    cudaMemset(totals, 0, sizeof host);
    draw<<<4, 100>>>(totals);
    cudaMemcpy(host, totals, sizeof host, cudaMemcpyDeviceToHost);
    printf("%d tickets, which add up to %d\n", host[0], host[1]);
    cudaFree(totals);
}
