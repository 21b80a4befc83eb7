#include "sim/check/journal/shadow.h"

#include <stdlib.h>

static bool starts_unwritten(const Allocation *allocation) {
    return allocation->kind == MEMORY_GLOBAL || allocation->kind == MEMORY_HEAP;
}

Shadow *shadow_of(Allocation *allocation) {
    void *existing = __atomic_load_n(&allocation->shadow, __ATOMIC_ACQUIRE);
    if (existing)
        return existing;
    size_t cells = cells_for(allocation->size), pages = cells / PAGE_CELLS + 1;
    Shadow *shadow = allocate(1, sizeof *shadow + (cells + pages) * sizeof(uint64_t));
    shadow->unwritten = starts_unwritten(allocation) ? allocation->size : 0;
    shadow->written = (uint64_t *)(shadow + 1);
    shadow->pages = (_Atomic(JournalPage *) *)(shadow->written + cells);
    if (__atomic_compare_exchange_n(&allocation->shadow, &existing, shadow, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return shadow;
    free(shadow);
    return existing;
}

static uint64_t count_bits(uint64_t bits) {
    if (bits == 0 || bits == UINT64_MAX)
        return bits ? CELL_BYTES : 0;
    return (uint64_t)__builtin_popcountll(bits);
}

void shadow_assign(Allocation *allocation, uint64_t offset, uint64_t size, uint64_t unwritten) {
    Shadow *shadow = shadow_of(allocation);
    uint64_t before = shadow_unwritten(shadow, offset, size);
    if (before == unwritten || !starts_unwritten(allocation))
        return;
    if (!shadow->unwritten)
        bits_fill(shadow->written, 0, allocation->size, true);
    bits_put(shadow->written, offset, size, ~unwritten);
    shadow->unwritten += count_bits(unwritten) - count_bits(before);
}

void shadow_copy(Allocation *to, uint64_t to_offset, const Allocation *from, uint64_t from_offset,
                 uint64_t size) {
    if (!starts_unwritten(to))
        return;
    const Shadow *source = from ? shadow_of((Allocation *)from) : NULL;
    Shadow *target = shadow_of(to);
    if (source && !source->unwritten)
        source = NULL;
    if (!source && (size == to->size || !target->unwritten)) {
        target->unwritten = 0;
        return;
    }
    bool backwards = from == to && to_offset > from_offset;
    for (uint64_t done = 0; done < size; done += CELL_BYTES) {
        uint64_t part = size - done < CELL_BYTES ? size - done : CELL_BYTES;
        uint64_t at = backwards ? size - done - part : done;
        shadow_assign(to, to_offset + at, part,
                      source ? shadow_unwritten(source, from_offset + at, part) : 0);
    }
}
