/* Arithmetic on whole rows, as host vector code. */
#include "sim/fast/code.h"

/* One call of the loop for each unbroken series of active warps. */
static inline void compute_warps(const Gang *gang, const FastStep *step, uint8_t *row) {
    uint32_t warps = gang->active_warps;
    do {
        uint32_t first = (uint32_t)__builtin_ctz(warps), beyond = warps + (1U << first);
        step->loop(step->instruction, gang->registers, first,
                   (uint32_t)__builtin_ctz(beyond) - first,
                   row + (size_t)first * step->instruction->out[0].step);
        warps &= beyond;
    } while (warps);
}

__attribute__((noinline)) static const FastStep *compute_in_place(const Gang *gang,
                                                                  const FastStep *step) {
    compute_warps(gang, step, gang->registers + step->instruction->out[0].offset);
    return step + 1;
}

__attribute__((noinline)) static const FastStep *compute_and_blend(const FastGang *fast,
                                                                   const FastStep *step) {
    _Alignas(CACHE_LINE) uint8_t fresh[GANG_LANES * sizeof(uint64_t)];
    const Operand *out = &step->instruction->out[0];
    compute_warps(fast->gang, step, fresh);
    fast->kit->blend(fast->gang, fast->gang->registers + out->offset, fresh, out->bytes);
    return step + 1;
}

/* Idle lanes are overwritten if they have exited, or rest where no temporary is live. */
const FastStep *run_compute(FastGang *fast, const FastStep *step) {
    const Gang *gang = fast->gang;
    if (gang->activation)
        return gang->converged || (step->temporary && !gang->interleaved)
                   ? compute_in_place(gang, step)
                   : compute_and_blend(fast, step);
    step->loop(step->instruction, gang->registers, 0, gang->warp_count,
               gang->registers + step->instruction->out[0].offset);
    return step + 1;
}

const FastStep *run_uniform_compute(FastGang *fast, const FastStep *step) {
    uint8_t *registers = fast->gang->registers;
    step->loop(step->instruction, registers, 0, 1, registers + step->instruction->out[0].offset);
    return step + 1;
}

const FastStep *run_uniform_rounded(FastGang *fast, const FastStep *step) {
    const Instruction *instruction = step->instruction;
    ScalarOperation *operation = operation_scalar(instruction->operation);
    host_round(instruction->rounding);
    fill_uniform(fast, &instruction->out[0],
                 compute_in_lane(fast->gang, instruction, operation, 0));
    host_round(ROUND_NEAREST);
    return step + 1;
}

const FastStep *run_hoisted(FastGang *fast, const FastStep *step) {
    return fast->gang->steppers ? step + 1 : step->next[0];
}
