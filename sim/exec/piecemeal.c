/* Accesses that are looked at lane by lane: the scattered, and the faulty. */
#include "sim/exec/access.h"
#include "sim/exec/foresight.h"
#include "sim/exec/problems.h"

static Lanes only(unsigned lane) {
    Lanes lanes = {0};
    lanes_add(&lanes, lane);
    return lanes;
}

static bool note_fault(Gang *gang, const Instruction *instruction, unsigned lane, uint64_t address,
                       const Region *region, bool aligned) {
    Problem problem = {.instruction = instruction, .address = address, .region = *region};
    problem.kind = region_fault(gang, region, address);
    if (!aligned && problem.kind != PROBLEM_ILLEGAL_ADDRESS)
        problem.kind = PROBLEM_MISALIGNED;
    Lanes lanes = only(lane);
    return note_problem(gang, &lanes, problem);
}

static void read_zeros(Gang *gang, const Instruction *instruction, unsigned lane) {
    for (const Operand *out = instruction->out; out < instruction->out + instruction->outputs;
         out++)
        if (out->step)
            set_lane_value(gang, out, lane, 0);
        else
            gang->kit->fill(gang->registers + out->offset, 0, out->bytes);
}

/* Finds the lanes that are in bounds and aligned. False if another one stops the launch. */
static bool find_sound_lanes(Gang *gang, const Instruction *instruction, const uint64_t *addresses,
                             Lanes *sound) {
    unsigned bytes = instruction->memory.bytes;
    Region region = {0};
    EACH_LANE(lane, &gang->active) {
        bool aligned = addresses[lane] % bytes == 0;
        if (!region_holds(&region, addresses[lane], bytes))
            access_region(gang, instruction, addresses[lane], &region);
        if (aligned && region_holds(&region, addresses[lane], bytes))
            lanes_add(sound, lane);
        else if (note_fault(gang, instruction, lane, addresses[lane], &region, aligned))
            read_zeros(gang, instruction, lane);
        else
            return false;
    }
    return true;
}

/* Those of the lanes that can share an Access with the first. */
static Lanes neighbours(const Lanes *lanes, const uint64_t *addresses, const Region *region) {
    uint64_t first = addresses[lanes_next(lanes, 0)];
    Lanes near = {0};
    EACH_LANE(lane, lanes)
        if (region_holds(region, addresses[lane], 1) &&
            addresses[lane] - first + MAX_REACH <= (uint64_t)2 * MAX_REACH)
            lanes_add(&near, lane);
    return near;
}

bool access_piecemeal(Gang *gang, const Instruction *instruction) {
    _Alignas(CACHE_LINE) uint64_t addresses[GANG_LANES] = {0};
    foresee_every_lane(gang);
    EACH_LANE(lane, &gang->active)
        addresses[lane] = lane_address(gang, instruction, lane);
    Lanes rest = {0};
    if (!find_sound_lanes(gang, instruction, addresses, &rest))
        return false;
    Shape shape = {0};
    for (bool first = true; lanes_any(&rest); first = false) {
        unsigned lane = lanes_next(&rest, 0);
        Region region;
        access_region(gang, instruction, addresses[lane], &region);
        Lanes part = neighbours(&rest, addresses, &region);
        rest = lanes_without(rest, &part);
        uint32_t stride = lane_stride(gang, &region);
        shape_from_addresses(&shape, gang, instruction, &part, addresses, stride);
        uint64_t origin = addresses[lane] - region.address + (uint64_t)lane * stride;
        Access access = {instruction,
                         gang,
                         &region,
                         &shape.pattern,
                         (int64_t)origin,
                         .whole = first && !lanes_any(&rest),
                         .last = !lanes_any(&rest)};
        if (!access_perform(&access, &shape))
            return false;
    }
    return true;
}

const uint8_t *read_for_service(Gang *gang, const Instruction *service, unsigned lane,
                                uint64_t address, uint64_t size) {
    Region region;
    region_near(gang, address, &region);
    if (!region_holds(&region, address, size)) {
        note_fault(gang, service, lane, address, &region, true);
        return NULL;
    }
    NOTIFY(slot_of(gang), side_access, gang, service, lane, &region, address - region.address,
           size);
    return region_bytes(gang, &region, lane) + (address - region.address);
}
