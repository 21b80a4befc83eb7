// The host reaches device variables of every linkage, and kernels run before main begins.
// hardware: skip
#include <cstdio>

static __device__ int counter = 5;
static __constant__ float weights[2];
namespace {
__device__ int unnamed = 9;
__constant__ int unnamed_constant = 1;
}
template <class T> __device__ T generic = T(3);

static __managed__ int shared_count = 11;
__managed__ struct { int id; double values[4]; } record;
__device__ __managed__ int table[4] = {1, 2, 3, 4};

static __global__ void gather(int *out) {
    out[0] = counter + weights[1];
    out[1] = unnamed + unnamed_constant + generic<int>;
    out[2] = shared_count + table[1];
    record.values[2] = 2.5;
    table[3]++;
}

struct Early {
    int *out;
    Early() {
        cudaMalloc(&out, 3 * sizeof(int));
        run();
    }
    ~Early() { cudaFree(out); }
    void run() {
        int got[3];
        gather<<<1, 1>>>(out);
        cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
        printf("%d %d %d %g %d\n", got[0], got[1], got[2], record.values[2], table[3]);
    }
} early;

int main() {
    const float pair[2] = {1, 100};
    const int seven = 7;
    cudaMemcpyToSymbol(weights, pair, sizeof pair);
    cudaMemcpyToSymbol(counter, &seven, sizeof seven);
    cudaMemcpyToSymbol(unnamed, &seven, sizeof seven);
    cudaMemcpyToSymbol(unnamed_constant, &seven, sizeof seven);
    cudaMemcpyToSymbol(generic<int>, &seven, sizeof seven);
    shared_count++;
    for (int &entry : table)
        entry *= 2;
    early.run();
}
