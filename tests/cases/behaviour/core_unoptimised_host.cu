// What host code gets away with because nvcc does not optimise it, and gcc folds it kindly.
// hardware: skip
#include <cstdio>
#include <thread>
#include <unistd.h>

bool done;
int best = INFINITY;

__global__ void idle() {}

int *escaped() {
    int *kept;
    {
        int inner[4] = {1, 2, 3, 4};
        kept = inner;
    }
    static int copy;
    copy = kept[2];
    return &copy;
}

int main(int argc, char **) {
    idle<<<1, 1>>>();
    std::thread setter([] { usleep(1000), done = true; });
    long spins = 0;
    while (!done)
        spins++;
    setter.join();

    int infinite = INFINITY, huge = 1e18, least = -1e18;
    unsigned char pixel = 300.0f + argc;
    printf("%d %d %d %d %d\n", best, infinite, huge, least, pixel);

    int width = 32;
    printf("%u %d\n", (1u << width) - 1, *escaped());

    const char *empty = "";
    printf("[%s] [%s] %d\n", empty, argc > 1 ? "x" : "", (int)strlen(empty));
    return cudaDeviceSynchronize();
}
