/* The earlier accesses to one cell of memory that a later one could still race with. */
#ifndef SIM_CHECK_HISTORY_H
#define SIM_CHECK_HISTORY_H

#include "sim/check/journal.h"

/* What some lanes of one warp did to one cell, with one instruction. */
typedef struct Mark {
    uint64_t bytes;
    uint32_t block;
    uint32_t time;
    uint32_t site;     /* the instruction's index */
    uint32_t lanes;    /* each touched all the bytes; but see `stride` */
    uint16_t interval; /* how many barriers the block had passed */
    uint16_t lock;     /* the one that they held, or 0 */
    uint8_t guard;     /* the Guard on that lock */
    uint8_t warp;      /* of the block */
    uint8_t role;
    uint8_t stride; /* if not 0, byte b was touched by lane number `lanes + b / stride` alone */
} Mark;

static inline uint32_t mark_lanes_at(const Mark *mark, unsigned byte) {
    return mark->stride ? 1U << (mark->lanes + byte / mark->stride) : mark->lanes;
}

/* The bytes that were touched by the same lanes as this one. */
static inline uint64_t mark_bytes_with(const Mark *mark, unsigned byte) {
    return mark->stride ? low_bits(mark->stride) << (byte - byte % mark->stride) : UINT64_MAX;
}

static inline bool marks_same_lanes(const Mark *a, const Mark *b) {
    return a->block == b->block && a->warp == b->warp && a->stride == b->stride &&
           a->lanes == b->lanes;
}

/* In no order. A mark whose bytes have all been cleared is dropped in time. */
typedef struct Marks {
    uint32_t count, capacity;
    uint32_t newest; /* a time */
    Mark items[];
} Marks;

/* Empty when zeroed. */
struct History {
    Marks *lists[TOUCHES];
};

static inline uint64_t history_capacity(const History *history) {
    uint64_t marks = 0;
    for (unsigned touch = 0; touch < TOUCHES; touch++)
        marks += history->lists[touch] ? history->lists[touch]->capacity : 0;
    return marks;
}

/* Forgets the lists in which nothing has happened since that time. */
static inline void history_forget(History *history, uint32_t time) {
    for (unsigned touch = 0; touch < TOUCHES; touch++)
        if (history->lists[touch] && history->lists[touch]->newest < time)
            history->lists[touch]->count = 0;
}

/*
 * Of the unordered marks that one instruction leaves on the same bytes, only `witnesses` are sure
 * to be kept, among them two from different blocks and two from different warps if there are such.
 */
void history_add(History *history, Touch touch, const Mark *mark, unsigned witnesses);

void histories_free(History *histories, size_t count);

#endif
