// The optimiser may split a private variable into fields of odd widths.
#include <cstdio>

struct Fields {
    int first : 22;
    long long middle;
    int second : 13, third : 5;
    Fields &operator=(const Fields &); // so that the padding at its end is not its own
};

static __device__ Fields fields = {1784, 7, -50, 1};

static __device__ void step(int n) {
    if (n > 0)
        fields.second += n, fields.first -= n;
}

__global__ void show(int n) {
    step(n);
    printf("%d %lld %d %d\n", fields.first, fields.middle, fields.second, fields.third);
}

int main() {
    show<<<1, 1>>>(0);
    show<<<1, 1>>>(5);
    return cudaDeviceSynchronize();
}
