/* Turns each row of sim/isa/operations.def into a LaneLoop, which the compiler vectorises. */
#include "sim/fast/vector/build.h"
#include "sim/isa/expansion.h"

#define INPUT_ROW(n)                                                                               \
    size_t step##n = instruction->in[n].step;                                                      \
    const uint8_t *row##n = registers + instruction->in[n].offset + first * step##n

#define DEFINE_LOOP(n, R, ...)                                                                     \
    LaneLoop BUILT(loop_##n);                                                                      \
    void BUILT(loop_##n)(const Instruction *instruction, const uint8_t *registers, size_t first,   \
                         size_t warps, void *out) {                                                \
        INPUT_ROW(0);                                                                              \
        INPUT_ROW(1);                                                                              \
        INPUT_ROW(2);                                                                              \
        INPUT_ROW(3);                                                                              \
        for (Cell_##R *result = out; warps; warps--, result += WARP_LANES) {                       \
            __VA_ARGS__                                                                            \
            row0 += step0, row1 += step1, row2 += step2, row3 += step3;                            \
        }                                                                                          \
    }

#define INPUT(T, name, row) Value_##T name UNUSED = (Value_##T)((const Cell_##T *)(row))[lane]

#define DEFINE_OPERATION(n, name, kind, pipe, R, A, B, C, D, ...)                                  \
    DEFINE_LOOP(                                                                                   \
        n, R, LANES_ARE_INDEPENDENT for (size_t lane = 0; lane < WARP_LANES; lane++) {             \
            INPUT(A, a, row0);                                                                     \
            INPUT(B, b, row1);                                                                     \
            INPUT(C, c, row2);                                                                     \
            INPUT(D, d, row3);                                                                     \
            result[lane] = RESULT_##R(PIPE_##pipe, (__VA_ARGS__));                                 \
        })

#define PASS_none(row)
#define PASS_f32(row) , (const float *)(row)
#define PASS_f64(row) , (const double *)(row)

#define DEFINE_ROUTINE(n, name, kind, pipe, R, A, B, C, D, function)                               \
    DEFINE_LOOP(n, R, function(result PASS_##A(row0) PASS_##B(row1) PASS_##C(row2) PASS_##D(row3));)

#include "sim/isa/operations.def"
