/* Errors. */
#include "runtime/api/api.h"

const char *cudaGetErrorName(cudaError_t error) {
    return error_name(error);
}

const char *cudaGetErrorString(cudaError_t error) {
    return error_text(error);
}

cudaError_t cudaPeekAtLastError(void) {
    return errors_peek();
}

cudaError_t cudaGetLastError(void) {
    return errors_take();
}

/* cusim-cc calls this after each call whose result the program does not read. */
CUSIM_API void __cusim_discarded(cudaError_t result) {
    if (result == cudaSuccess)
        return;
    API_QUERY;
    errors_discard(result);
}
