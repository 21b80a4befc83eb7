/* threadIdx and its kin, and the clocks. */
#ifndef CUSIM_VARIABLES_H
#define CUSIM_VARIABLES_H
#pragma clang system_header

#include "../vector_types.h"

/* An empty object whose members x, y and z read a special register. */
#define CUSIM_COORDINATES(name, special)                                                           \
    struct __cusim_##name {                                                                        \
        CUSIM_COORDINATE(special, x)                                                               \
        CUSIM_COORDINATE(special, y)                                                               \
        CUSIM_COORDINATE(special, z)                                                               \
        __device__ CUSIM_INLINE operator uint3() const { return uint3{x, y, z}; }                  \
        __device__ CUSIM_INLINE operator dim3() const { return dim3(x, y, z); }                    \
    };                                                                                             \
    extern const __device__ __attribute__((weak)) __cusim_##name name;

#define CUSIM_COORDINATE(special, axis)                                                            \
    __declspec(property(get = read_##axis)) unsigned axis;                                         \
    CUSIM_DEVICE unsigned read_##axis() {                                                          \
        return __nvvm_read_ptx_sreg_##special##_##axis();                                          \
    }

CUSIM_COORDINATES(threadIdx, tid)
CUSIM_COORDINATES(blockIdx, ctaid)
CUSIM_COORDINATES(blockDim, ntid)
CUSIM_COORDINATES(gridDim, nctaid)
#undef CUSIM_COORDINATE
#undef CUSIM_COORDINATES

static constexpr int warpSize = 32;

CUSIM_DEVICE long long clock64() {
    long long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
    return cycles;
}

CUSIM_DEVICE long clock() {
    return clock64();
}

CUSIM_DEVICE void __nanosleep(unsigned nanoseconds) {
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
}

#endif
