/* What the two ways of making an access have in common. */
#ifndef SIM_EXEC_ACCESS_H
#define SIM_EXEC_ACCESS_H

#include "sim/exec/region.h"
#include "sim/exec/slot.h"

/* What a gang remembers of one access instruction. */
typedef struct Site {
    Region region;
    uint64_t origin, stride; /* the latest origin, and how far it was from the one before */
} Site;

/* As a generic address. */
static inline uint64_t lane_address(const Gang *gang, const Instruction *access, unsigned lane) {
    const MemoryOperation *memory = &access->memory;
    uint64_t index = lane_value(gang, &access->in[INDEX], lane);
    if (memory->signed_index && access->in[INDEX].bytes == 4)
        index = (uint64_t)(int32_t)index;
    return lane_value(gang, &access->in[BASE], lane) + index * memory->scale +
           (uint64_t)memory->offset + space_window(memory->space);
}

static inline uint32_t lane_stride(const Gang *gang, const Region *region) {
    return region->space == SPACE_LOCAL ? gang->block->stack_bytes : 0;
}

/* Finds the nearest region, which has no bytes if the instruction may not touch it. */
void access_region(Gang *gang, const Instruction *access, uint64_t address, Region *region);

/* Both return false if the launch stops. The pattern is that of `shape`. */
bool access_perform(const Access *access, const Shape *shape);

/* piecemeal.c: for lanes that fall in several regions, or in none. */
bool access_piecemeal(Gang *gang, const Instruction *access);

/* atomic.c */
void apply_atomic(const Access *access);

/* The bytes that a lane reads for printf or assert; null, with a problem noted, if it may not. */
const uint8_t *read_for_service(Gang *gang, const Instruction *service, unsigned lane,
                                uint64_t address, uint64_t size);

#endif
