/* Turns each row of operations.def into a ScalarOperation. */
#include "sim/isa/expansion.h"

#define INPUT(T, name)                                                                             \
    Cell_##T name##_cell;                                                                          \
    memcpy(&name##_cell, &name##_bits, sizeof name##_cell);                                        \
    Value_##T name UNUSED = (Value_##T)name##_cell

#define DEFINE_SCALAR(n, R, A, B, C, D, ...)                                                       \
    ScalarOperation scalar_##n;                                                                    \
    uint64_t scalar_##n(uint64_t a_bits, uint64_t b_bits, uint64_t c_bits, uint64_t d_bits) {      \
        INPUT(A, a);                                                                               \
        INPUT(B, b);                                                                               \
        INPUT(C, c);                                                                               \
        INPUT(D, d);                                                                               \
        __VA_ARGS__;                                                                               \
        uint64_t bits = 0;                                                                         \
        memcpy(&bits, result, sizeof *result);                                                     \
        return bits;                                                                               \
    }

#define DEFINE_OPERATION(n, name, kind, pipe, R, A, B, C, D, ...)                                  \
    DEFINE_SCALAR(n, R, A, B, C, D, Cell_##R result[] = {RESULT_##R(PIPE_##pipe, (__VA_ARGS__))})

/* A routine takes a warp's values at once, so this one goes first, before zeros. */
#define PASS_none(value)
#define PASS_f32(value)                                                                            \
    , (const float[MATHS_LANES]) {                                                                 \
        value                                                                                      \
    }
#define PASS_f64(value)                                                                            \
    , (const double[MATHS_LANES]) {                                                                \
        value                                                                                      \
    }

#define DEFINE_ROUTINE(n, name, kind, pipe, R, A, B, C, D, function)                               \
    DEFINE_SCALAR(n, R, A, B, C, D, Cell_##R result[MATHS_LANES];                                  \
                  function(result PASS_##A(a) PASS_##B(b) PASS_##C(c) PASS_##D(d)))

#include "sim/isa/operations.def"
