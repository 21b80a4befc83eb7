// Every cudaMemcpyKind between every kind of memory, and the edges of pitched copies and fills.
#include <cstdio>

#define SHOW(call) printf("%s -> %s\n", #call, cudaGetErrorName(call))

int main() {
    static char pageable[2][4096];
    char *device[2], *pinned[2];
    for (int i = 0; i < 2; i++) {
        cudaMalloc(&device[i], 4096);
        cudaMemset(device[i], 0, 4096);
        cudaMallocHost(&pinned[i], 4096);
    }
    const char *names[] = {"pageable", "pinned", "device"};
    char *to[] = {pageable[0], pinned[0], device[0]}, *from[] = {pageable[1], pinned[1], device[1]};
    for (int f = 0; f < 3; f++)
        for (int t = 0; t < 3; t++) {
            printf("%s to %s:", names[f], names[t]);
            for (int kind = 0; kind < 5; kind++)
                printf(" %d", cudaMemcpy(to[t], from[f], 64, (cudaMemcpyKind)kind));
            printf("\n");
        }

    char *d = device[0], *h = pinned[0];
    SHOW(cudaMemcpy(h, d, 8192, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d + 4096, h, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 8, h, 64, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 0, h, 0, 16, 1, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 1024, h, 64, 16, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 1024, h, 64, 16, 5, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 64, h, 64, 16, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(d, 8, 0, 16, 1));
    SHOW(cudaMemset2D(d, 8, 0, 16, 2));
    SHOW(cudaMemset(pageable[0], 0, 16));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(h, 7, 16));
    printf("pinned byte %d\n", h[15]);
    SHOW(cudaMemcpyPeer(d, 0, device[1], 0, 64));
    SHOW(cudaMemcpyPeer(d, 1000, device[1], 0, 64));

    // An asynchronous copy has taken pageable bytes, or delivered them, when it returns.
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    pageable[0][0] = 41;
    cudaMemcpyAsync(d, pageable[0], 1, cudaMemcpyHostToDevice, stream);
    pageable[0][0] = 42;
    cudaMemcpyAsync(pageable[1], d, 1, cudaMemcpyDeviceToHost, stream);
    printf("round trip %d\n", pageable[1][0]);
    return 0;
}
