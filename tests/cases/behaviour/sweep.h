// Evaluates expressions on every pair of 64 edge values, then on 4096 random operands, and prints a
// digest of each expression's results. A file that includes this defines evaluate(), as ROWs.
// The expected digests are an NVIDIA H100's, under CUDA 13.0.
// To find the operands behind a digest, name a file as argument: it receives all the results.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

typedef unsigned long long u64;
typedef long long s64;

constexpr int Edges = 64, Threads = 2 * Edges * Edges, Block = 256, MaxRows = 512;

// A thread's operands: three of each width, as bits.
struct Operands {
    u64 s64[3], f64[3];
    unsigned s32[3], f32[3];
    unsigned short f16[3], bf16[3];
};

template <class Value> __host__ __device__ u64 bits(Value value) {
    u64 result = 0;
    memcpy(&result, &value, sizeof value);
    return result;
}

// Which NaN a double carries depends on the order that the compiler gives to the operands. A row
// that may give any NaN is cast to double.
__device__ u64 result_bits(double value) { return value != value ? ~0ULL : bits(value); }
template <class Value> __device__ u64 result_bits(Value value) { return bits(value); }

__device__ const char *names[MaxRows];
__device__ u64 digests[MaxRows];
__device__ int rows;

struct Table {
    u64 *column;
    int row;

    __device__ __noinline__ void add(const char *name, u64 value) {
        column[row * Threads] = value;
        if (blockIdx.x + threadIdx.x == 0)
            names[row] = name, rows = row + 1;
        row++;
    }
};

#define ROW(...) table.add(#__VA_ARGS__, result_bits(__VA_ARGS__));

__device__ void evaluate(Table &table, const Operands &in);

__global__ void __launch_bounds__(Block) sweep(const Operands *operands, u64 *results) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    Table table = {results + thread, 0};
    Operands in = operands[thread];
    evaluate(table, in);
}

__global__ void print() {
    for (int row = 0; row < rows; row++)
        printf("%08x %s\n", (unsigned)(digests[row] >> 32), names[row]);
}

__host__ __device__ u64 mix(u64 x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

// Each list gives 32 edges; their negations, or complements, are the rest.
u64 integer_edge(int index, int width) {
    const u64 top = 1ULL << (width - 1);
    const u64 edges[] = {0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256, 2049,
                         0x7fff, 0x8000, 65520, 0xffff, 0x7fffff, 0x800000, 0x1000001, 0x7f80ff01,
                         0x7fff8000, top >> 31 << 1, (top >> 10) + 1, top >> 1, top - 2, top - 1};
    return index < 32 ? edges[index] : ~edges[index - 32];
}

double real_edge(int index, int digits, int highest) {
    const double ulp = ldexp(1, 1 - digits), least = ldexp(1, 1 - highest);
    const double edges[] = {0, least * ulp, least * (1 - ulp), least, ulp / 2, 0x1p-25, 0x1.8p-24,
                            0.1, 1.0 / 3, 0.5 - ulp / 4, 0.5, 1 - ulp / 2, 1, 1 + ulp, 1.5, 2, 2.5,
                            3, 10, 88.5, 255.5, 32767.5, 65519, 65520, 1 / ulp - 0.5, 0x1p31, 0x1p32,
                            0x1p63, 0x1p64, ldexp(2 - ulp, highest), INFINITY, NAN};
    return index < 32 ? edges[index] : -edges[index - 32];
}

unsigned short narrow_edge(int index, int fraction_bits) {
    const int unit = 1 << fraction_bits, infinity = 0x8000 - unit, one = 0x4000 - unit;
    const int edges[] = {0, 1, 2, 3, unit / 2, unit - 1, unit, unit + 1, 2 * unit,
                         one - (fraction_bits + 1) * unit, one - fraction_bits * unit,
                         one - unit - 1, one - unit, one - 1, one, one + 1, one + unit / 2,
                         one + unit, one + unit + unit / 4, one + unit + unit / 2, one + 7 * unit,
                         one + 8 * unit - 1, one + 8 * unit, one + fraction_bits * unit - 1,
                         one + 15 * unit - 1, one + 15 * unit, 0x4f00, 0x5f00, infinity - 1,
                         infinity, infinity + 1, 0x7fff};
    return edges[index % 32] | index / 32 << 15;
}

Operands operands_of(int thread) {
    Operands in;
    const int picks[] = {thread % Edges, thread / Edges % Edges, (int)(mix(thread) % Edges)};
    for (int n = 0; n < 3; n++) {
        u64 random = mix(3 * thread + n + 1);
        double real = ldexp((double)(s64)mix(random), (int)(random % 16) - 71);
        bool edge = thread < Edges * Edges;
        in.s64[n] = edge ? integer_edge(picks[n], 64) : (s64)mix(random) >> random % 64;
        in.s32[n] = edge ? integer_edge(picks[n], 32) : (int)mix(random) >> random % 4 * 9;
        in.f64[n] = bits(edge ? real_edge(picks[n], 53, 1023) : real);
        in.f32[n] = bits((float)(edge ? real_edge(picks[n], 24, 127) : real));
        in.f16[n] = edge ? narrow_edge(picks[n], 10) : random >> 16;
        in.bf16[n] = edge ? narrow_edge(picks[n], 7) : bits((float)real) >> 16;
    }
    return in;
}

int main(int argc, char **argv) {
    std::vector<Operands> operands;
    for (int thread = 0; thread < Threads; thread++)
        operands.push_back(operands_of(thread));
    Operands *device_operands;
    u64 *device_results, sums[MaxRows] = {};
    int count = 0;
    cudaMalloc(&device_operands, Threads * sizeof(Operands));
    cudaMalloc(&device_results, MaxRows * Threads * sizeof(u64));
    cudaMemcpy(device_operands, operands.data(), Threads * sizeof(Operands), cudaMemcpyHostToDevice);
    sweep<<<Threads / Block, Block>>>(device_operands, device_results);
    cudaMemcpyFromSymbol(&count, rows, sizeof count);
    std::vector<u64> results(count * Threads);
    cudaMemcpy(results.data(), device_results, results.size() * sizeof(u64), cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < results.size(); i++)
        sums[i / Threads] = mix(sums[i / Threads] + results[i] + 1);
    cudaMemcpyToSymbol(digests, sums, sizeof sums);
    print<<<1, 1>>>();
    cudaFree(device_operands);
    cudaFree(device_results);
    if (FILE *file = argc > 1 ? fopen(argv[1], "wb") : nullptr) {
        fwrite(results.data(), sizeof(u64), results.size(), file);
        fclose(file);
    }
    return cudaDeviceSynchronize();
}
