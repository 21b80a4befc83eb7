// Prints what cudaEventElapsedTime says of launches, copies and fills, for docs/runtime.md.
#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void nothing() {}

template <class Work> void show(const char *name, int repeats, Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times(11);
    for (float &time : times) {
        cudaEventRecord(start);
        for (int i = 0; i < repeats; i++)
            work();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&time, start, stop);
    }
    std::sort(times.begin(), times.end());
    printf("%-24s %8.1f us\n", name, 1000 * times[5]);
}

int main() {
    const size_t most = 64 << 20;
    std::vector<char> buffer(most, 1);
    char *pageable = buffer.data(), *pinned, *device, *other;
    cudaMallocHost(&pinned, most);
    cudaMalloc(&device, most);
    cudaMalloc(&other, most);
    auto copy = [](void *to, void *from, size_t bytes) {
        return [=] { cudaMemcpy(to, from, bytes, cudaMemcpyDefault); };
    };
    show("100 launches", 100, [] { nothing<<<1, 1>>>(); });
    show("100 launches and waits", 100, [] {
        nothing<<<1, 1>>>();
        cudaDeviceSynchronize();
    });
    show("100 tiny uploads", 100, copy(device, pageable, 4));
    for (size_t bytes : {size_t(1) << 20, most}) {
        printf("%zu MiB\n", bytes >> 20);
        show("pinned upload", 1, copy(device, pinned, bytes));
        show("pageable upload", 1, copy(device, pageable, bytes));
        show("pageable download", 1, copy(pageable, device, bytes));
        show("within the device", 1, copy(other, device, bytes));
        show("fill", 1, [=] { cudaMemset(device, 0, bytes); });
    }
    cudaFreeHost(pinned);
    cudaFree(device);
    cudaFree(other);
    return 0;
}
