// cuRAND's generators and distributions, from the host and inside a kernel.
#include <cstdio>
#include <curand_kernel.h>

template <class State> __global__ void draw(const char name) {
    State state;
    curand_init(0x123456789abcull, 1030, 5000, &state);
    printf("%c bits %08x", name, curand(&state));
    printf(", uniform %.7f", curand_uniform(&state));
    printf(" %.14f", curand_uniform_double(&state));
    printf(", normal");
    for (int i = 0; i < 3; i++)
        printf(" %.3f", curand_normal(&state));
    for (int i = 0; i < 3; i++)
        printf(" %.9f", curand_normal_double(&state));
    printf(", log-normal %.3f", curand_log_normal(&state, 0.5f, 0.25f));
    skipahead_sequence(3, &state);
    printf(", far on %08x", curand(&state));
    printf(", Poisson %u", curand_poisson(&state, 7.5));
    printf(" %u\n", curand_poisson(&state, 9000));
}

constexpr int COUNT = 300000;

template <class Value> void show(const char *format, const Value *onDevice) {
    for (int index : {0, 1, 4097, COUNT - 1}) {
        Value value;
        cudaMemcpy(&value, onDevice + index, sizeof value, cudaMemcpyDeviceToHost);
        printf(format, value);
    }
    printf("\n");
}

void fill(curandRngType_t type, double *memory) {
    curandGenerator_t generator;
    curandCreateGenerator(&generator, type);
    curandSetPseudoRandomGeneratorSeed(generator, 42);
    curandGenerate(generator, (unsigned *)memory, COUNT);
    show(" %08x", (unsigned *)memory);
    curandGenerateUniform(generator, (float *)memory, COUNT);
    show(" %.7f", (float *)memory);
    curandGenerateNormal(generator, (float *)memory, COUNT, 10, 2);
    show(" %.3f", (float *)memory);
    curandSetGeneratorOffset(generator, 0);
    curandGenerateUniformDouble(generator, memory, COUNT);
    show(" %.14f", memory);
    curandSetGeneratorOffset(generator, 0);
    curandGenerateLogNormalDouble(generator, memory, COUNT, 0, 1);
    show(" %.9f", memory);
    curandDestroyGenerator(generator);

    static unsigned counts[COUNT];
    curandCreateGeneratorHost(&generator, type);
    curandSetGeneratorOffset(generator, 1000003);
    curandGenerate(generator, counts, 2);
    printf(" on the host %08x %08x", counts[0], counts[1]);
    curandGeneratePoisson(generator, counts, 40000, 3);
    double sum = 0, squares = 0;
    for (int i = 0; i < 40000; i++)
        sum += counts[i], squares += (counts[i] - 3.0) * (counts[i] - 3.0);
    printf(", Poisson mean %.0f and variance %.0f\n", sum / 40000, squares / 40000);
    curandDestroyGenerator(generator);
}

int main() {
    draw<curandState><<<1, 1>>>('X');
    draw<curandStatePhilox4_32_10_t><<<1, 1>>>('P');
    draw<curandStateMRG32k3a><<<1, 1>>>('M');
    double *memory;
    cudaMalloc(&memory, COUNT * sizeof(double));
    cudaDeviceSynchronize();
    fill(CURAND_RNG_PSEUDO_DEFAULT, memory);
    fill(CURAND_RNG_PSEUDO_PHILOX4_32_10, memory);
    fill(CURAND_RNG_PSEUDO_MRG32K3A, memory);
    cudaFree(memory);
}
