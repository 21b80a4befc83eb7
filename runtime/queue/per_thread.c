/* The entry points of a file that is compiled with --default-stream per-thread. */
#include "runtime/queue/streams.h"

#define CUSIM_PER_THREAD(function, suffix, parameters, arguments)                                  \
    CUSIM_API cudaError_t function##suffix parameters {                                            \
        API_ENTER(#function, __builtin_return_address(0));                                         \
        stream_zero_is_own = true;                                                                 \
        cudaError_t result = function arguments;                                                   \
        stream_zero_is_own = false;                                                                \
        return result;                                                                             \
    }
#include "runtime/include/cusim/per_thread.def"

CUSIM_API cudaError_t __cudaLaunchKernel_ptsz(const void *handle, dim3 grid, dim3 block,
                                              void **arguments, size_t sharedBytes,
                                              cudaStream_t stream)
    __attribute__((alias("cudaLaunchKernel_ptsz")));
