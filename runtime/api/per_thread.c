/* The entry points of a file that is compiled with --default-stream per-thread. */
#include "runtime/api/api.h"

#define CUSIM_PER_THREAD(function, suffix, parameters, arguments)                                  \
    CUSIM_API cudaError_t function##suffix parameters {                                            \
        API_ENTER(#function, __builtin_return_address(0));                                         \
        current_call.per_thread = true;                                                            \
        return function arguments;                                                                 \
    }
#include "runtime/include/cusim/per_thread.def"

CUSIM_API cudaError_t __cudaLaunchKernel_ptsz(const void *handle, dim3 grid, dim3 block,
                                              void **arguments, size_t sharedBytes,
                                              cudaStream_t stream)
    __attribute__((alias("cudaLaunchKernel_ptsz")));

/* Programs that cusim 0.1 compiled choose for all their files at once. */
CUSIM_API void __cusim_default_stream_per_thread(void) {
    process.all_per_thread = true;
}
