/* threadIdx and its kin, and the clocks. */
#ifndef CUSIM_VARIABLES_H
#define CUSIM_VARIABLES_H
#pragma clang system_header

#include "../vector_types.h"

/* Nothing defines them: cusim-ir turns each use into reads of the special registers. */
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;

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
