// Thrust's and CUB's algorithms, each checked against the standard library's on the host.
// needs: thrust
// flags: --extended-lambda
#include <cub/cub.cuh>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <algorithm>
#include <numeric>
#include <vector>

constexpr int Count = 20011, Threads = 128;

struct IsOdd {
    __host__ __device__ bool operator()(int x) const { return x & 1; }
};

void compare(const char *name, const thrust::host_vector<int> &found, const std::vector<int> &wanted) {
    printf("%s: %zu values, %s\n", name, wanted.size(),
           std::equal(wanted.begin(), wanted.end(), found.begin()) ? "right" : "WRONG");
}

__global__ void in_a_block(const int *in) {
    typedef cub::BlockReduce<int, Threads> Reduce;
    typedef cub::BlockScan<int, Threads> Scan;
    __shared__ union {
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
    } storage;
    int before, total = Reduce(storage.reduce).Sum(in[threadIdx.x]);
    if (threadIdx.x == 0)
        printf("block sum: %d\n", total);
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(in[threadIdx.x], before);
    if (threadIdx.x == 100)
        printf("block scan: %d\n", before);
}

int main() {
    std::vector<int> values(Count), wanted(Count);
    for (int i = 0; i < Count; i++)
        values[i] = i * 7919 % 1009 - 400;
    thrust::device_vector<int> in(values.begin(), values.end()), out(Count);

    printf("reduce: %d, on the host %d\n", thrust::reduce(in.begin(), in.end()),
           std::accumulate(values.begin(), values.end(), 0));

    thrust::transform(in.begin(), in.end(), out.begin(), [] __host__ __device__(int x) { return 3 * x; });
    std::transform(values.begin(), values.end(), wanted.begin(), [](int x) { return 3 * x; });
    compare("transform", out, wanted);

    thrust::inclusive_scan(in.begin(), in.end(), out.begin());
    std::partial_sum(values.begin(), values.end(), wanted.begin());
    compare("scan", out, wanted);

    thrust::copy_if(in.begin(), in.end(), out.begin(), IsOdd());
    wanted.erase(std::copy_if(values.begin(), values.end(), wanted.begin(), IsOdd()), wanted.end());
    compare("copy_if", out, wanted);

    in_a_block<<<1, Threads>>>(thrust::raw_pointer_cast(in.data()));
    cudaDeviceSynchronize();

    thrust::sort(in.begin(), in.end());
    std::sort(values.begin(), values.end());
    compare("sort", in, values);
}
