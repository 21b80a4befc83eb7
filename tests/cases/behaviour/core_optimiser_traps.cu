// Device code whose meaning LLVM would change, and nvcc keeps.
#include <cstdio>

struct Quad { float a, b, c, d; };
union Either { Quad quad; float4 vector; };
struct __align__(16) Pack { short parts[8]; };

__device__ int words[2] = {1, 2};
__device__ short narrow[2] = {-3, 3};
__device__ __align__(16) float reals[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
__device__ char bytes[4] = {5, 6, 7, 8};

__device__ __noinline__ int punned(int *as_int, float *as_float) {
    *as_int = 1;
    *as_float = 2;
    return *as_int;
}

__global__ void aliases(int *word, float *same) {
    printf("%x\n", punned(word, same));
}

__global__ void conversions() {
    int infinite = INFINITY;
    float below = -1, above = 300;
    printf("%d %u %d %lld\n", infinite, (unsigned)below, (unsigned char)above, (long long)-1e30);
}

__global__ void shifts() {
    int i = words[threadIdx.x] - 4;
    short s = narrow[threadIdx.x];
    printf("%lld %lld %lld\n", (long long)i << 31, i * 2147483648LL, i * -2147483648LL);
    printf("%lld %d %d\n", ((long long)i << 15) << 16, s << 15, s * -32768);
}

__global__ void indices(const char *far) {
    int i = (int)(threadIdx.x + 0x7ffffffeu);
    if (i < 0)
        printf("%d\n", far[i]);
}

// Only one side of each copy is aligned to 16 bytes, so neither may be one wide access.
__global__ void copies(Quad *odd) {
    Either either;
    either.quad = *odd;
    alignas(16) Quad local = odd[1];
    local.a += either.vector.w;
    *odd = local;
    printf("%g %g\n", odd->a, odd->d);

    __shared__ __align__(16) short stage[16];
    for (int i = 0; i < 16; i++)
        stage[i] = i;
    Pack pack = *(Pack *)&stage[8 * words[1] - 8];
    printf("%d\n", pack.parts[7]);
}

int main() {
    char *word, *real, *byte;
    cudaGetSymbolAddress((void **)&word, words);
    cudaGetSymbolAddress((void **)&real, reals);
    cudaGetSymbolAddress((void **)&byte, bytes);
    conversions<<<1, 1>>>();
    shifts<<<1, 1>>>();
    indices<<<1, 3>>>(byte + 0x80000000ul);
    copies<<<1, 1>>>((Quad *)(real + 4));
    aliases<<<1, 1>>>((int *)word, (float *)word);
    return cudaDeviceSynchronize();
}
