/* Read-modify-write instructions. The lanes of a gang take effect in their order. */
#include "sim/exec/access.h"

typedef struct Update {
    ScalarOperation *operation;
    unsigned bytes;
    size_t count;
    int32_t offset[GANG_LANES];
    uint64_t first[GANG_LANES], second[GANG_LANES], old[GANG_LANES];
} Update;

static inline void write_element(void *at, unsigned bytes, uint64_t bits) {
    if (bytes == 4)
        *(uint32_t *)at = (uint32_t)bits;
    else if (bytes == 8)
        *(uint64_t *)at = bits;
    else if (bytes == 2)
        *(uint16_t *)at = (uint16_t)bits;
    else
        *(uint8_t *)at = (uint8_t)bits;
}

#define REPLACE(Word) __sync_val_compare_and_swap((Word *)at, (Word)expected, (Word)bits)

/* Returns what was there. */
static uint64_t replace_if_unchanged(void *at, unsigned bytes, uint64_t expected, uint64_t bits) {
    return bytes == 4   ? REPLACE(uint32_t)
           : bytes == 8 ? REPLACE(uint64_t)
           : bytes == 2 ? REPLACE(uint16_t)
                        : REPLACE(uint8_t);
}

static uint64_t read_shared_with_others(void *at, unsigned bytes) {
    return bytes == 4   ? __atomic_load_n((uint32_t *)at, __ATOMIC_RELAXED)
           : bytes == 8 ? __atomic_load_n((uint64_t *)at, __ATOMIC_RELAXED)
                        : replace_if_unchanged(at, bytes, 0, 0);
}

/* These two return whether memory has changed. */
static bool update_alone(Update *update, uint8_t *origin) {
    uint64_t changed = 0;
    for (size_t i = 0; i < update->count; i++) {
        uint8_t *at = origin + update->offset[i];
        uint64_t old = update->old[i] = read_element(at, update->bytes);
        uint64_t bits = update->operation(old, update->first[i], update->second[i], 0);
        write_element(at, update->bytes, bits);
        changed |= old ^ bits;
    }
    return changed != 0;
}

/* Neighbouring lanes on one address are one step for the host, whose atomics are slow. */
static bool update_among_others(Update *update, uint8_t *origin) {
    uint64_t changed = 0;
    for (size_t start = 0, end = 0; start < update->count; start = end) {
        uint8_t *at = origin + update->offset[start];
        uint64_t found = read_shared_with_others(at, update->bytes), expected = 0, bits = 0;
        do {
            bits = expected = found;
            for (end = start; end < update->count && update->offset[end] == update->offset[start];
                 end++) {
                update->old[end] = bits;
                bits = update->operation(bits, update->first[end], update->second[end], 0);
                changed |= update->old[end] ^ bits;
            }
        } while (bits != expected &&
                 (found = replace_if_unchanged(at, update->bytes, expected, bits)) != expected);
    }
    return changed != 0;
}

static bool others_may_write(const Access *access) {
    const Run *run = seat_of(access->gang)->run;
    const Allocation *allocation = access->region->allocation;
    return allocation &&
           (host_can_reach(allocation) || (run->workers > 1 && !run->program->order_matters));
}

static void list_values(uint64_t *values, const Gang *gang, const Operand *operand,
                        const Lanes *lanes) {
    EACH_BIT(warp, lanes_warps(lanes)) {
        const void *row = lane_cell(gang, operand, warp * WARP_LANES);
        if (lanes->warp[warp] == FULL_WARP && operand->bytes == 4)
            for (unsigned lane = 0; lane < WARP_LANES; lane++)
                *values++ = ((const uint32_t *)row)[lane];
        else
            EACH_BIT(lane, lanes->warp[warp])
                *values++ = lane_value(gang, operand, warp * WARP_LANES + lane);
    }
}

static size_t list_offsets(int32_t *offsets, const Pattern *pattern) {
    size_t count = 0;
    for (size_t warp = 0; warp < GANG_WARPS; warp++)
        EACH_BIT(lane, pattern->lanes.warp[warp])
            offsets[count++] = pattern->offset[warp * WARP_LANES + lane];
    return count;
}

void apply_atomic(const Access *access) {
    const Instruction *instruction = access->instruction;
    const Lanes *lanes = &access->pattern->lanes;
    Gang *gang = access->gang;
    uint8_t *origin = access->region->bytes + access->origin;
    Update update;
    update.operation = operation_routines(instruction->operation).scalar;
    update.bytes = instruction->memory.bytes;
    update.count = list_offsets(update.offset, access->pattern);
    list_values(update.first, gang, &instruction->in[DATA], lanes);
    if (instruction->inputs > DATA + 1)
        list_values(update.second, gang, &instruction->in[DATA + 1], lanes);
    else
        memset(update.second, 0, update.count * sizeof *update.second);
    seat_of(gang)->changes += others_may_write(access) ? update_among_others(&update, origin)
                                                       : update_alone(&update, origin);
    const uint64_t *old = update.old;
    if (instruction->outputs)
        EACH_LANE(lane, lanes)
            set_lane_value(gang, &instruction->out[0], lane, *old++);
}
