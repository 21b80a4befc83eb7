// Launch reverse_in_block with the shared memory that it needs, which may be more than 48 KB.
#include "exercise.h"

void reverse(int *values, int n) {
    reverse_in_block<<<1, 256, n>>>(values, n);
}
