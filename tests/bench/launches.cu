// Launches an empty kernel n times, waiting for each.
#include "bench.h"

__global__ void nothing() {}

int main(int argc, char **argv) {
    int n = parse_size(argc == 2 ? argv[1] : NULL, 1, MAX_LENGTH);
    nothing<<<1, 1>>>(); // warm-up
    synchronize();

    Times start = times_now();
    for (int i = 0; i < n; i++) {
        nothing<<<1, 1>>>();
        synchronize();
    }
    printf("launches %d %.6f ok\n", n, times_since(start).wall);
}
