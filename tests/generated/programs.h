/* What the pieces of C++ in generated host programs call. It follows host_gpu.h. */
#include <algorithm>
#include <cstdarg>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

static int seed;

static void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%d ", seed), vprintf(format, arguments), printf("\n");
    va_end(arguments);
}

template <class T> u64 digest(const T *items, size_t count) {
    u64 sum = count;
    for (size_t i = 0; i < count; i++)
        sum = mix(sum + u64(items[i]));
    return sum;
}

template <class T, size_t size> void say_text(const T (&text)[size]) {
    const T *volatile hidden = text;
    say("%zu %llx", size, digest(hidden, size));
}

struct Witness {
    int seed;
    const char *text;

    Witness(int seed, const char *text) : seed(seed), text(text) {
        printf("%d made [%s]\n", seed, text);
    }

    virtual ~Witness() { printf("%d gone [%s]\n", seed, text); }
};

template <class T> void add_many(T *total, int count) {
    while (count--)
        __atomic_fetch_add(total, 7, __ATOMIC_RELAXED);
}

template <class T> __global__ void scale(T *items, T factor, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        items[i] = T(u64(items[i]) * u64(factor) + i);
}

template <class T> void scale_and_wait(T *items, T factor, int count) {
    LAUNCH(scale, 2, 24, items, factor, count);
    cudaDeviceSynchronize();
}
