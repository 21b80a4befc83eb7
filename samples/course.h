// What the lessons share. It is plain CUDA, and needs nothing of cusim's.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

// Ends the program if a CUDA call fails. Lesson 3 explains it.
#define CHECK(call)                                                                                \
    do {                                                                                           \
        cudaError_t status_ = (call);                                                              \
        if (status_ != cudaSuccess) {                                                              \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status_));       \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

// Test data: the same numbers from 0 to limit - 1 on every machine. They are whole numbers, so
// sums of them are exact even as floats, in any order.
template <typename T> std::vector<T> random_numbers(size_t count, unsigned limit) {
    static unsigned state = 1;
    std::vector<T> numbers(count);
    for (T &number : numbers) {
        state = state * 1664525 + 1013904223;
        number = T((state >> 8) % limit);
    }
    return numbers;
}

template <typename T> T *allocate(size_t count) {
    T *device;
    CHECK(cudaMalloc(&device, count * sizeof(T)));
    return device;
}

template <typename T> T *upload(const std::vector<T> &host) {
    T *device = allocate<T>(host.size());
    CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

// Waits for the kernels launched so far, and ends the program if one of them failed.
template <typename T> std::vector<T> download(const T *device, size_t count) {
    std::vector<T> host(count);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
}

// Says whether a result is right, and returns the number of wrong values in it.
template <typename T>
int verify(const char *name, const std::vector<T> &result, const std::vector<T> &expected) {
    int wrong = 0;
    for (size_t i = 0; i < expected.size(); i++)
        if (result[i] != expected[i] && wrong++ == 0)
            printf("%s: element %zu is %.9g, not %.9g\n", name, i, double(result[i]),
                   double(expected[i]));
    if (wrong)
        printf("%s: %d of %zu wrong\n", name, wrong, expected.size());
    else
        printf("%s: correct\n", name);
    return wrong;
}

// The same for a result that is still on the device.
template <typename T>
int verify(const char *name, const T *device, const std::vector<T> &expected) {
    return verify(name, download(device, expected.size()), expected);
}
