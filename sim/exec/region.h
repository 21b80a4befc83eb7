/* What a generic address points at. */
#ifndef SIM_EXEC_REGION_H
#define SIM_EXEC_REGION_H

#include "sim/exec/block.h"

/*
 * A local address that OP_DECLARE has tied to a variable carries the variable's number and its
 * place in the stack in its middle bits. The low bits start half full, so that stepping out of the
 * variable either way leaves the others intact.
 */
enum { TIE_PLACE_SHIFT = 24, TIE_NUMBER_SHIFT = 44, TIE_PLACE_MASK = (1 << 20) - 1 };

static inline uint64_t tie_to_variable(uint64_t address, uint64_t variable) {
    uint64_t place = address & TIE_PLACE_MASK;
    return (address & WINDOW_MASK) | (variable + 1) << TIE_NUMBER_SHIFT | place << TIE_PLACE_SHIFT |
           (((uint64_t)1 << (TIE_PLACE_SHIFT - 1)) + place);
}

Region allocation_region(Allocation *allocation);

/* The region that holds the address or else is nearest. It has no bytes if it is none, or freed. */
void region_near(const Gang *gang, uint64_t address, Region *region);

static inline bool region_holds(const Region *region, uint64_t address, uint64_t size) {
    return region->bytes && size <= region->size &&
           address - region->address <= region->size - size;
}

/* Where a lane finds the start of the region. */
static inline uint8_t *region_bytes(const Gang *gang, const Region *region, unsigned lane) {
    return region->bytes +
           (region->space == SPACE_LOCAL ? (size_t)lane * gang->block->stack_bytes : 0);
}

/* What is wrong with touching bytes that the nearest region does not hold. */
ProblemKind region_fault(const Gang *gang, const Region *region, uint64_t address);

#endif
