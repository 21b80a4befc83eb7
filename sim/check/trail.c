#include "sim/check/trail.h"

#include "sim/check/outline.h"
#include "sim/exec/block.h"

#include <stdlib.h>

typedef struct TrailSeat {
    Journal *journal;
    Outlines outlines;
} TrailSeat;

static Trail *trail_of(Journal *journal, Allocation *allocation, uint64_t cell) {
    Page *page = journal_page(journal, allocation, shadow_of(allocation), cell * CELL_BYTES, false);
    Trail *trails = atomic_load_explicit(&page->trails, memory_order_acquire);
    if (!trails) {
        Trail *fresh = journal_allocate(journal, cells_for(page->size) * sizeof *fresh);
        if (atomic_compare_exchange_strong(&page->trails, &trails, fresh))
            trails = fresh;
    }
    return &trails[cell % PAGE_CELLS];
}

static void leave(TrailSeat *seat, const Gang *gang, const Instruction *instruction,
                  const Region *region, Piece piece) {
    Touch touch = instruction->opcode == OP_STORE ? TOUCH_WRITE : TOUCH_READ;
    if (instruction->opcode == OP_ATOMIC || instruction->memory.order > ORDER_VOLATILE)
        touch = TOUCH_ATOMIC;
    Trail *trail = trail_of(seat->journal, region->allocation, piece.cell);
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
    TrailSeat *seat = state;
    if (!outlives_launch(access->region))
        return;
    Outline *outline =
        outline_of(&seat->outlines, access->pattern, access->instruction->memory.bytes);
    Cover cover = outline_cover(&seat->outlines, outline, access->origin);
    EACH(piece, cover)
        leave(seat, access->gang, access->instruction, access->region,
              (Piece){cover.first_cell + piece->cell, piece->bytes});
}

static void side_access(void *state, Gang *gang, const Instruction *instruction, unsigned lane,
                        const Region *region, uint64_t offset, uint64_t size) {
    (void)lane;
    if (!outlives_launch(region))
        return;
    for (uint64_t end = offset + size; offset < end; offset += CELL_BYTES - offset % CELL_BYTES)
        leave(state, gang, instruction, region,
              (Piece){offset / CELL_BYTES, low_bits(end - offset) << offset % CELL_BYTES});
}

static void *open_seat(void *journal, Block *block) {
    (void)block;
    TrailSeat *seat = allocate(1, sizeof *seat);
    seat->journal = journal;
    return seat;
}

static void close_seat(void *journal, void *state) {
    (void)journal;
    TrailSeat *seat = state;
    outlines_free(&seat->outlines);
    free(seat);
}

Observer trail_observer(Journal *journal) {
    static const ObserverCalls calls = {
        .open = open_seat,
        .close = close_seat,
        .before_access = before_access,
        .side_access = side_access,
    };
    return (Observer){&calls, journal};
}
