// Launch reverse_in_block with the shared memory that it needs, which may be more than 48 KB.
#include "exercise.h"

void reverse(int *values, int n) {
    int bytes = n * sizeof(int);
    CHECK(
        cudaFuncSetAttribute(reverse_in_block, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
    reverse_in_block<<<1, 256, bytes>>>(values, n);
}
