/* Turns each row of sim/ptx/operations.def into a ScalarOperation. */
#include "sim/exec/vector/kit.h"
#include "sim/exec/vector/values.h"

#define INPUT(T, name)                                                                             \
    Cell_##T name##_cell;                                                                          \
    memcpy(&name##_cell, &name##_bits, sizeof name##_cell);                                        \
    Value_##T name UNUSED = (Value_##T)name##_cell

#define DEFINE_OPERATION(n, name, kind, pipe, R, A, B, C, D, ...)                                  \
    ScalarOperation scalar_##n;                                                                    \
    uint64_t scalar_##n(uint64_t a_bits, uint64_t b_bits, uint64_t c_bits, uint64_t d_bits) {      \
        INPUT(A, a);                                                                               \
        INPUT(B, b);                                                                               \
        INPUT(C, c);                                                                               \
        INPUT(D, d);                                                                               \
        Cell_##R result = RESULT_##R(PIPE_##pipe, (__VA_ARGS__));                                  \
        uint64_t bits = 0;                                                                         \
        memcpy(&bits, &result, sizeof result);                                                     \
        return bits;                                                                               \
    }

#define DEFINE_ROUTINE(...)

#include "sim/ptx/operations.def"
