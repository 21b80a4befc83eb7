/* Functions that old tutorials call and CUDA 13 no longer has, in terms of their replacements. */
#ifndef CUSIM_REMOVED_H
#define CUSIM_REMOVED_H

#include "../cuda_runtime_api.h"

#define CUSIM_RENAMED(old, new, parameters, arguments)                                             \
    CUSIM_REMOVED(#new) static CUSIM_INLINE cudaError_t old parameters {                           \
        return new arguments;                                                                      \
    }

/* clang-format off */
CUSIM_RENAMED(cudaThreadSynchronize, cudaDeviceSynchronize, (void), ())
CUSIM_RENAMED(cudaThreadExit, cudaDeviceReset, (void), ())
CUSIM_RENAMED(cudaThreadGetLimit, cudaDeviceGetLimit, (size_t *value, enum cudaLimit limit), (value, limit))
CUSIM_RENAMED(cudaThreadSetLimit, cudaDeviceSetLimit, (enum cudaLimit limit, size_t value), (limit, value))
CUSIM_RENAMED(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig, (enum cudaFuncCache *cache), (cache))
CUSIM_RENAMED(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig, (enum cudaFuncCache cache), (cache))
/* clang-format on */
#undef CUSIM_RENAMED

#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise

#ifdef __cplusplus
extern "C++" {

static CUSIM_INLINE cudaMemLocation __cusim_location(int device) {
    cudaMemLocation location = {
        device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
    return location;
}

CUSIM_REMOVED("the form that takes a cudaMemLocation and flags")

static CUSIM_INLINE cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device,
                                                     cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(pointer, size, __cusim_location(device), 0, stream);
}

CUSIM_REMOVED("the form that takes a cudaMemLocation")

static CUSIM_INLINE cudaError_t cudaMemAdvise(const void *pointer, size_t size,
                                              cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, size, advice, __cusim_location(device));
}
}
#endif

#endif
