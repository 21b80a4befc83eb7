#include "sim/exec/foresight.h"

#include "sim/exec/vector/kit.h"

#include <stdlib.h>

static void compute(const Gang *gang, const Instruction *instruction, size_t warps) {
    const Operand *out = &instruction->out[0];
    instruction->loop(instruction, gang->registers, 0, out->step ? warps : 1,
                      gang->registers + out->offset);
}

void foresee_launch(Gang *gang) {
    EACH(instruction, gang->block->program->once_per_launch)
        compute(gang, *instruction, gang->warp_count);
}

void foresee_every_lane(Gang *gang) {
    if (gang->sketching)
        EACH(instruction, gang->block->program->once_per_block)
            if ((*instruction)->sketched)
                compute(gang, *instruction, gang->warp_count);
    gang->sketching = false;
}

static bool does_not_wrap(const Gang *gang, const Proviso *proviso, Spread spread) {
    uint64_t top = proviso->value.bytes == 8 ? UINT64_MAX : UINT32_MAX;
    uint64_t rank = lane_value(gang, &proviso->value, 0) ^ (proviso->is_signed ? top / 2 + 1 : 0);
    return rank >= spread.below && top - rank >= spread.above;
}

static bool bound_is_outside(const Gang *gang, const Proviso *proviso, Spread spread) {
    uint64_t top = proviso->value.bytes == 8 ? UINT64_MAX : UINT32_MAX;
    uint64_t least = lane_value(gang, &proviso->value, 0) - spread.below;
    return ((lane_value(gang, &proviso->bound, 0) - least) & top) >
           (uint64_t)spread.below + spread.above;
}

static bool is_regular(const Gang *gang) {
    const Spread *spread = gang->spreads;
    EACH(proviso, gang->block->program->provisos) {
        if (!does_not_wrap(gang, proviso, *spread) ||
            (proviso->has_bound && !bound_is_outside(gang, proviso, *spread)))
            return false;
        spread++;
    }
    return true;
}

/* Null if a value wraps here, since what is widened from it would then mislead. */
static Spread *measure_spreads(const Gang *gang) {
    const Program *program = gang->block->program;
    Spread *spreads = allocate(program->provisos.count, sizeof *spreads), *spread = spreads;
    Shape shape;
    shape.pattern.lanes = gang->all;
    shape.warps = lanes_warps(&gang->all);
    shape.first_lane = 0;
    EACH(proviso, program->provisos) {
        const Operand *value = &proviso->value;
        bool near = gang->kit->measure(&shape, gang->registers + value->offset, value->bytes);
        *spread = (Spread){0U - (uint32_t)shape.least_delta, (uint32_t)shape.greatest_delta};
        if (!near || !does_not_wrap(gang, proviso, *spread++)) {
            free(spreads);
            return NULL;
        }
    }
    return spreads;
}

void foresee_block(Gang *gang) {
    EACH(instruction, gang->block->program->once_per_block)
        compute(gang, *instruction, (*instruction)->sketched ? 1 : gang->warp_count);
    gang->sketching = true;
    if (!gang->spreads) {
        foresee_every_lane(gang);
        gang->spreads = measure_spreads(gang);
    }
    gang->regular = gang->spreads && is_regular(gang);
    if (!gang->regular)
        foresee_every_lane(gang);
}
