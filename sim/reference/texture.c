/* Texture fetches, lane by lane. sim/texture turns coordinates into values. */
#include "sim/texture/texture.h"
#include "sim/exec/problems.h"
#include "sim/reference/execute.h"
#include "sim/reference/printf.h"
#include "sim/reference/region.h"

static void announce_texels(void *context, Allocation *allocation, uint64_t offset, uint64_t size) {
    const Caller *caller = context;
    Region region = allocation_region(allocation);
    NOTIFY(slot_of(caller->gang), side_access, caller->gang, caller->instruction, caller->lane,
           &region, offset, size);
}

/* A GPU stops for a bad place in a surface. From a bad texture it reads zeros, and goes on. */
static bool note_fault(Gang *gang, const Instruction *instruction, unsigned lane,
                       TextureFault fault) {
    ProblemKind kind = fault == TEXTURE_OUTSIDE      ? PROBLEM_ILLEGAL_ADDRESS
                       : fault == TEXTURE_MISALIGNED ? PROBLEM_MISALIGNED
                                                     : PROBLEM_USE_AFTER_FREE;
    Lanes lanes = lanes_only(lane);
    return note_problem(gang, &lanes, (Problem){kind, instruction, .texture_fault = fault});
}

const Instruction *execute_texture(Gang *gang, const Instruction *instruction) {
    TexelRead *announce = slot_of(gang)->watchers[0].calls ? announce_texels : NULL;
    EACH_LANE(lane, &gang->active) {
        uint64_t handle = lane_value(gang, &instruction->in[0], lane);
        uint32_t coordinates[4], values[MAX_OUTPUTS];
        for (unsigned n = 0; n < COUNT_OF(coordinates); n++)
            coordinates[n] = (uint32_t)lane_value(gang, &instruction->in[n + 1], lane);
        TextureFault fault =
            texture_access(gang->block->machine->textures, handle, instruction->variant,
                           coordinates, values, announce, &(Caller){gang, instruction, lane});
        if (fault && !note_fault(gang, instruction, lane, fault))
            return gang_halt_at(gang, instruction);
        for (unsigned n = 0; n < instruction->outputs; n++)
            set_lane_value(gang, &instruction->out[n], lane, values[n]);
    }
    return instruction + 1;
}
