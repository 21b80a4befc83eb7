#include "sim/check/journal/trail.h"

#include "sim/check/journal/cell_pattern.h"
#include "sim/exec/observer.h"

#include <stdlib.h>

typedef struct TrailSlot {
    Journal *journal;
    CellPatterns cell_patterns;
} TrailSlot;

static Trail *trail_of(Journal *journal, Allocation *allocation, uint64_t cell) {
    JournalPage *page =
        journal_page(journal, allocation, shadow_of(allocation), cell * CELL_BYTES, false);
    Trail *trails = atomic_load_explicit(&page->trails, memory_order_acquire);
    if (!trails) {
        Trail *fresh = journal_allocate(journal, cells_for(page->size) * sizeof *fresh);
        if (atomic_compare_exchange_strong(&page->trails, &trails, fresh))
            trails = fresh;
    }
    return &trails[cell % PAGE_CELLS];
}

static void leave(TrailSlot *slot, const Gang *gang, const Instruction *instruction,
                  const Region *region, CellPiece piece) {
    Touch touch = instruction->opcode == OP_STORE ? TOUCH_WRITE : TOUCH_READ;
    if (instruction->opcode == OP_ATOMIC || instruction->memory.order > ORDER_VOLATILE)
        touch = TOUCH_ATOMIC;
    Trail *trail = trail_of(slot->journal, region->allocation, piece.cell);
    if (piece.bytes & ~atomic_load_explicit(&trail->bytes[touch], memory_order_relaxed))
        atomic_fetch_or_explicit(&trail->bytes[touch], piece.bytes, memory_order_relaxed);
    uint32_t site = (uint32_t)(instruction - gang->block->program->code.items);
    uint32_t known = atomic_load_explicit(&trail->last_site[touch], memory_order_relaxed);
    while (known < site && !atomic_compare_exchange_weak(&trail->last_site[touch], &known, site))
        continue;
}

/* Heap blocks may be gone before the launch ends, and no copy can name them. */
static bool outlives_launch(const Region *region) {
    return region->allocation && region->allocation->kind != MEMORY_HEAP;
}

static void before_access(void *state, const Access *access) {
    TrailSlot *slot = state;
    if (!outlives_launch(access->region))
        return;
    CellPattern *cell_pattern =
        cell_pattern_of(&slot->cell_patterns, access->pattern, access->instruction->memory.bytes);
    Cover cover = cell_pattern_cover(&slot->cell_patterns, cell_pattern, access->origin);
    EACH(piece, cover)
        leave(slot, access->gang, access->instruction, access->region,
              (CellPiece){cover.first_cell + piece->cell, piece->bytes});
}

static void side_access(void *state, const Gang *gang, const Instruction *instruction,
                        unsigned lane, const Region *region, uint64_t offset, uint64_t size) {
    (void)lane;
    if (!outlives_launch(region))
        return;
    for (uint64_t end = offset + size; offset < end; offset += CELL_BYTES - offset % CELL_BYTES)
        leave(state, gang, instruction, region,
              (CellPiece){offset / CELL_BYTES, low_bits(end - offset) << offset % CELL_BYTES});
}

static void *open_slot(void *journal, const Block *block, ObserverHandle *handle) {
    (void)block, (void)handle;
    TrailSlot *slot = allocate(1, sizeof *slot);
    slot->journal = journal;
    return slot;
}

static void close_slot(void *journal, void *state) {
    (void)journal;
    TrailSlot *slot = state;
    cell_patterns_free(&slot->cell_patterns);
    free(slot);
}

Observer trail_observer(Journal *journal) {
    static const ObserverCalls calls = {
        .open = open_slot,
        .close = close_slot,
        .before_access = before_access,
        .side_access = side_access,
    };
    return (Observer){&calls, journal};
}
