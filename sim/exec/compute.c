/* The instructions that only write a register. */
#include "sim/exec/handlers.h"
#include "sim/exec/region.h"

#include <fenv.h>

/* One call of the loop for each unbroken series of active warps. */
static inline void compute_warps(const Gang *gang, const Instruction *instruction, uint8_t *row) {
    uint32_t warps = gang->active_warps;
    do {
        uint32_t first = (uint32_t)__builtin_ctz(warps), beyond = warps + (1U << first);
        instruction->loop(instruction, gang->registers, first,
                          (uint32_t)__builtin_ctz(beyond) - first,
                          row + (size_t)first * instruction->out[0].step);
        warps &= beyond;
    } while (warps);
}

__attribute__((noinline)) static void compute_active_lanes(const Gang *gang,
                                                           const Instruction *instruction) {
    _Alignas(CACHE_LINE) uint8_t fresh[GANG_LANES * sizeof(uint64_t)];
    const Operand *out = &instruction->out[0];
    compute_warps(gang, instruction, fresh);
    gang->kit->blend(gang, gang->registers + out->offset, fresh, out->bytes);
}

const Instruction *run_foreseen(Gang *gang, const Instruction *instruction) {
    return gang->stepping ? instruction + 1 : instruction->next[0];
}

const Instruction *run_compute(Gang *gang, const Instruction *instruction) {
    if (gang->may_overwrite[instruction->temporary])
        compute_warps(gang, instruction, gang->registers + instruction->out[0].offset);
    else
        compute_active_lanes(gang, instruction);
    return instruction + 1;
}

const Instruction *run_uniform_compute(Gang *gang, const Instruction *instruction) {
    instruction->loop(instruction, gang->registers, 0, 1,
                      gang->registers + instruction->out[0].offset);
    return instruction + 1;
}

/* Lane by lane, because compilers' vector conversions assume rounding to nearest. */
const Instruction *run_rounded_compute(Gang *gang, const Instruction *instruction) {
    static const int modes[] = {
        [ROUND_TO_ZERO] = FE_TOWARDZERO, [ROUND_DOWN] = FE_DOWNWARD, [ROUND_UP] = FE_UPWARD};
    static const Lanes one_warp = {{FULL_WARP}};
    ScalarOperation *operation = operation_scalar(instruction->operation);
    const Operand *in = instruction->in, *out = &instruction->out[0];
    const Lanes *lanes = out->step ? &gang->active : &one_warp;
    fesetround(modes[instruction->rounding]);
    EACH_LANE(lane, lanes)
        set_lane_value(gang, out, lane,
                       operation(lane_value(gang, &in[0], lane), lane_value(gang, &in[1], lane),
                                 lane_value(gang, &in[2], lane), lane_value(gang, &in[3], lane)));
    fesetround(FE_TONEAREST);
    return instruction + 1;
}

enum { KHZ_PER_GHZ = 1000000 };

const Instruction *run_clock(Gang *gang, const Instruction *instruction) {
    unsigned khz = gang->block->machine->device->clock_khz;
    EACH_LANE(lane, &gang->active) {
        uint64_t time = gang->clocks[lane / WARP_LANES];
        if (instruction->variant)
            time = time / khz * KHZ_PER_GHZ + time % khz * KHZ_PER_GHZ / khz;
        set_lane_value(gang, &instruction->out[0], lane, time);
    }
    slot_of(gang)->changes++;
    return instruction + 1;
}

const Instruction *run_sleep(Gang *gang, const Instruction *instruction) {
    enum { LONGEST_SLEEP = 1000000 };

    unsigned khz = gang->block->machine->device->clock_khz;
    EACH_BIT(warp, gang->active_warps) {
        unsigned lane = lanes_next(&gang->active, warp * WARP_LANES);
        uint64_t time = (uint32_t)lane_value(gang, &instruction->in[0], lane);
        gang->clocks[warp] += (time < LONGEST_SLEEP ? time : LONGEST_SLEEP) * khz / KHZ_PER_GHZ;
    }
    return instruction + 1;
}

const Instruction *run_active_mask(Gang *gang, const Instruction *instruction) {
    EACH_LANE(lane, &gang->active)
        set_lane_value(gang, &instruction->out[0], lane, gang->active.warp[lane / WARP_LANES]);
    return instruction + 1;
}

const Instruction *run_undefined(Gang *gang, const Instruction *instruction) {
    static const _Alignas(CACHE_LINE) uint8_t zeros[GANG_LANES * sizeof(uint64_t)];
    const Operand *out = &instruction->out[0];
    gang->kit->blend(gang, gang->registers + out->offset, zeros, out->bytes);
    return instruction + 1;
}

const Instruction *run_declare(Gang *gang, const Instruction *instruction) {
    BlockSlot *slot = slot_of(gang);
    Region region = {0};
    uint64_t known = 0;
    EACH_LANE(lane, &gang->active) {
        uint64_t address =
            tie_to_variable(lane_value(gang, &instruction->in[0], lane), instruction->variant);
        set_lane_value(gang, &instruction->out[0], lane, address);
        if (address != known)
            region_near(gang, address | LOCAL_WINDOW, &region);
        known = address;
        if (region.bytes)
            NOTIFY(slot, side_access, gang, instruction, lane, &region, 0, region.size);
    }
    return instruction + 1;
}
