/* Loads, stores and atomics whose lanes all fall in one region, as nearly all do. */
#include "sim/exec/access.h"

#include "sim/exec/foresight.h"
#include "sim/exec/handlers.h"
#include "sim/exec/spin.h"

void access_region(Gang *gang, const Instruction *access, uint64_t address, Region *region) {
    region_near(gang, address, region);
    bool read_only = region->space == SPACE_CONSTANT || region->space == SPACE_PARAMETER;
    if ((read_only && access->opcode != OP_LOAD) ||
        (access->memory.space != SPACE_GENERIC && access->memory.space != region->space))
        *region = (Region){.space = region->space};
    if (region->allocation && host_can_reach(region->allocation) && access->outputs)
        slot_of(gang)->reads_host = true;
}

/* A volatile or atomic access may be a signal to other threads, or a look for theirs. */
static bool prepare_signal(const Access *access) {
    BlockSlot *slot = slot_of(access->gang);
    bool global = access->region->space == SPACE_GLOBAL, polls = access->instruction->outputs;
    access->gang->polled |= polls;
    slot->has_polled |= polls;
    slot->polled_global |= polls && global;
    return !global || !slot->block.program->order_matters || slot_take_turn(slot);
}

/* Only a loop that has long been polling is worth the comparison. */
static bool may_change_memory(const Access *store, const uint8_t *origin) {
    const Instruction *instruction = store->instruction;
    const Gang *gang = store->gang;
    size_t size = instruction->memory.element_bytes;
    if (gang->laps < LAPS_BETWEEN_LOOKS || !slot_of(gang)->has_polled)
        return true;
    EACH_LANE(lane, &store->pattern->lanes)
        for (unsigned n = DATA; n < instruction->inputs; n++)
            if (memcmp(origin + store->pattern->offset[lane] + (n - DATA) * size,
                       lane_cell(gang, &instruction->in[n], lane), size) != 0)
                return true;
    return false;
}

static void move_values(const Access *access, const Shape *shape) {
    const Instruction *instruction = access->instruction;
    Gang *gang = access->gang;
    uint8_t *origin = access->region->bytes + access->origin;
    if (instruction->opcode == OP_LOAD) {
        gang->kit->load(instruction, shape, origin, gang->registers);
    } else if (instruction->opcode == OP_STORE) {
        slot_of(gang)->changes +=
            !instruction->memory.call_frame && may_change_memory(access, origin);
        gang->kit->store(instruction, shape, origin, gang->registers);
    } else {
        apply_atomic(access);
    }
}

static void advance_clocks(const Access *access, const Shape *shape) {
    const Block *block = access->gang->block;
    EACH_BIT(warp, block->launch->access_cycles ? shape->warps : 0)
        access->gang->clocks[warp] +=
            block->launch->access_cycles(block->machine->device, access, warp);
}

static inline bool perform(const Access *access, const Shape *shape) {
    BlockSlot *slot = slot_of(access->gang);
    if (access->instruction->memory.order != ORDER_PLAIN && !prepare_signal(access))
        return false;
    if (slot->block.program->uses_clock)
        advance_clocks(access, shape);
    NOTIFY(slot, before_access, access);
    move_values(access, shape);
    NOTIFY(slot, after_access, access);
    return true;
}

bool access_perform(const Access *access, const Shape *shape) {
    return perform(access, shape);
}

/* Smaller allocations stay in the host's caches by themselves. */
enum { CACHED_BYTES = 2 << 20, STRIDES_AHEAD = 2, INTO_SECOND_LEVEL = 2 };

/*
 * The host's own prefetcher loses track among the many rows that a gang touches at once. An access
 * that has moved twice by one stride will probably do so again.
 */
static void prefetch_next(Site *site, const Shape *shape, uint64_t origin) {
    uint64_t stride = origin - site->origin;
    if (stride && stride == site->stride) {
        uintptr_t next = (uintptr_t)site->region.bytes + origin + STRIDES_AHEAD * stride;
        EACH_BIT(octet, shape->pattern.consecutive & 0x55555555)
            __builtin_prefetch((const uint8_t *)next + shape->pattern.offset[octet * OCTET_LANES],
                               0, INTO_SECOND_LEVEL);
    }
    site->origin = origin;
    site->stride = stride;
}

/* Null unless every lane is in bounds and aligned. A kernel may free what it has remembered. */
static const Shape *locate(Gang *gang, const Instruction *instruction, Access *access) {
    const MemoryOperation *memory = &instruction->memory;
    if (instruction->sketched && gang->first_lane >= WARP_LANES)
        foresee_every_lane(gang);
    uint64_t address = lane_address(gang, instruction, gang->first_lane);
    Region *region = &gang->sites[memory->site].region;
    if (address - region->address >= region->size || !region->bytes ||
        gang->block->program->uses_heap)
        access_region(gang, instruction, address, region);
    uint32_t stride = lane_stride(gang, region);
    const Shape *shape = shape_of(gang, instruction, stride);
    if (!shape || (address | shape->pattern.offset_bits) & (memory->bytes - 1U) ||
        !region_holds(region, address + (uint64_t)shape->reach_below,
                      (uint64_t)((int64_t)shape->reach_above - shape->reach_below) + memory->bytes))
        return NULL;
    uint64_t origin = address - region->address + (uint64_t)gang->first_lane * stride;
    if (region->size > CACHED_BYTES)
        prefetch_next(&gang->sites[memory->site], shape, origin);
    *access = (Access){instruction, gang, region, &shape->pattern, (int64_t)origin, true, true};
    return shape;
}

/* A seed may switch to other lanes after any access that they could notice. */
static const Instruction *maybe_switch(Gang *gang, const Instruction *instruction) {
    BlockSlot *slot = slot_of(gang);
    Space space = gang->sites[instruction->memory.site].region.space;
    if (space != SPACE_GLOBAL && space != SPACE_SHARED)
        return instruction + 1;
    bool focused = slot->grid->focused && slot->grid->focused[instruction->memory.site];
    slot->slice = focused ? 0 : slot->slice - 1;
    return slot->slice ? instruction + 1 : gang_set_aside(gang, instruction + 1, PATH_READY);
}

const Instruction *run_access(Gang *gang, const Instruction *instruction) {
    Access access;
    const Shape *shape = locate(gang, instruction, &access);
    if (!(shape ? perform(&access, shape) : access_piecemeal(gang, instruction)))
        return gang_set_aside(gang, instruction, PATH_READY);
    return gang->interleaved ? maybe_switch(gang, instruction) : instruction + 1;
}

/* Blocks that signal to each other take turns, which orders their accesses already. */
const Instruction *run_fence(Gang *gang, const Instruction *instruction) {
    if (instruction->memory.scope == SCOPE_SYSTEM)
        __sync_synchronize();
    NOTIFY(slot_of(gang), fence, gang, instruction);
    return instruction + 1;
}
