/*
 * Launches from the device are not supported. Thrust and CUB name these in code that never runs, so
 * they are declared; nothing defines them, and a kernel that calls one is refused by name.
 */
#ifndef CUSIM_CUDA_DEVICE_RUNTIME_API_H
#define CUSIM_CUDA_DEVICE_RUNTIME_API_H

#include "cuda_runtime_api.h"

#ifdef __CUDA__
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
                                        unsigned shared_bytes, cudaStream_t stream);
__host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}
#endif

#endif
