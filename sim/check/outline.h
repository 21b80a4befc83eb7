/*
 * A lasting copy of a Pattern, with the bytes that it covers worked out once. Most accesses repeat
 * their pattern at a new origin, so they are checked a cell at a time instead of lane by lane.
 */
#ifndef SIM_CHECK_OUTLINE_H
#define SIM_CHECK_OUTLINE_H

#include "sim/check/bits.h"
#include "sim/exec/observer.h"

/* Some bytes of one cell. */
typedef struct Piece {
    uint64_t cell, bytes;
} Piece;

enum { MAX_PIECES = 2 * GANG_LANES };

typedef struct Outline {
    Pattern pattern;
    unsigned bytes; /* of one lane */
    unsigned references;
    struct Outline *next_spare;
    bool measured;    /* the rest is valid */
    bool may_overlap; /* false only if no two lanes share a byte */
    unsigned piece_count;
    Piece pieces[GANG_LANES]; /* the lowest byte is the first of cell 0 */
} Outline;

enum { RECENT_OUTLINES = 64, PIECE_HINTS = 1024 };

/* One seat's outlines. Empty when zeroed. */
typedef struct Outlines {
    Outline *recent[RECENT_OUTLINES];
    Outline *spare;
    size_t in_use;
    uint8_t hints[PIECE_HINTS]; /* where a cell's piece may be, in the outline being measured */
    Piece placed[MAX_PIECES];
} Outlines;

Outline *outline_make(Outlines *outlines, Outline **slot, const Pattern *pattern, unsigned bytes);

/* Valid until the next call, unless the caller adds a reference. */
static inline Outline *outline_of(Outlines *outlines, const Pattern *pattern, unsigned bytes) {
    Outline **slot = &outlines->recent[(uintptr_t)pattern / sizeof *pattern % RECENT_OUTLINES];
    Outline *outline = *slot;
    if (outline && outline->pattern.version == pattern->version && outline->bytes == bytes)
        return outline;
    return outline_make(outlines, slot, pattern, bytes);
}

static inline void outline_release(Outlines *outlines, Outline *outline) {
    if (--outline->references)
        return;
    outline->next_spare = outlines->spare;
    outlines->spare = outline;
    outlines->in_use--;
}

/* The outline of one lane's access. The caller releases it. */
Outline *outline_of_lane(Outlines *outlines, unsigned lane, unsigned bytes);

bool outlines_equal(const Outline *a, const Outline *b);
bool outline_may_overlap(Outlines *outlines, Outline *outline);

/* The pieces of an outline at some origin: piece p covers cell first_cell + p.cell. */
typedef struct Cover {
    const Piece *items;
    size_t count;
    uint64_t first_cell;
} Cover;

/* Valid until the next call. A cell may come more than once. */
Cover outline_cover(Outlines *outlines, Outline *outline, int64_t origin);

/* Patterns' versions mean nothing once their launch is over. */
void outlines_forget(Outlines *outlines);
void outlines_free(Outlines *outlines);

/* The size of the first aligned access into which a range of bytes splits. */
static inline unsigned aligned_part(uint64_t offset, uint64_t size) {
    unsigned part = 16;
    while (part > size || offset % part)
        part /= 2;
    return part;
}

#endif
