/*
 * A lasting copy of a Pattern, with the bytes that it covers worked out once. Most accesses repeat
 * their pattern at a new origin, so they are checked a cell at a time instead of lane by lane.
 */
#ifndef SIM_CHECK_SHAPE_H
#define SIM_CHECK_SHAPE_H

#include "sim/check/bits.h"
#include "sim/exec/observer.h"

/* Some bytes of one cell. */
typedef struct Piece {
    uint64_t cell, bytes;
} Piece;

enum { MAX_PIECES = 2 * GANG_LANES };

typedef struct Shape {
    Pattern pattern;
    unsigned bytes; /* of one lane */
    unsigned references;
    struct Shape *next_spare;
    bool measured;    /* the rest is valid */
    bool may_overlap; /* false only if no two lanes share a byte */
    unsigned piece_count;
    Piece pieces[GANG_LANES]; /* the lowest byte is the first of cell 0 */
} Shape;

enum { RECENT_SHAPES = 64, PIECE_HINTS = 1024 };

/* One seat's shapes. Empty when zeroed. */
typedef struct Shapes {
    Shape *recent[RECENT_SHAPES];
    Shape *spare;
    size_t in_use;
    uint8_t hints[PIECE_HINTS]; /* where a cell's piece may be, in the shape being measured */
    Piece placed[MAX_PIECES];
} Shapes;

Shape *shape_make(Shapes *shapes, Shape **slot, const Pattern *pattern, unsigned bytes);

/* Valid until the next call, unless the caller adds a reference. */
static inline Shape *shape_of(Shapes *shapes, const Pattern *pattern, unsigned bytes) {
    Shape **slot = &shapes->recent[(uintptr_t)pattern / sizeof *pattern % RECENT_SHAPES];
    Shape *shape = *slot;
    if (shape && shape->pattern.version == pattern->version && shape->bytes == bytes)
        return shape;
    return shape_make(shapes, slot, pattern, bytes);
}

static inline void shape_release(Shapes *shapes, Shape *shape) {
    if (--shape->references)
        return;
    shape->next_spare = shapes->spare;
    shapes->spare = shape;
    shapes->in_use--;
}

/* The shape of one lane's access. The caller releases it. */
Shape *shape_of_lane(Shapes *shapes, unsigned lane, unsigned bytes);

bool shapes_equal(const Shape *a, const Shape *b);
bool shape_may_overlap(Shapes *shapes, Shape *shape);

/* The pieces of a shape at some origin: piece p covers cell first_cell + p.cell. */
typedef struct Cover {
    const Piece *items;
    size_t count;
    uint64_t first_cell;
} Cover;

/* Valid until the next call. A cell may come more than once. */
Cover shape_cover(Shapes *shapes, Shape *shape, int64_t origin);

/* Patterns' versions mean nothing once their launch is over. */
void shapes_forget(Shapes *shapes);
void shapes_free(Shapes *shapes);

/* The size of the first aligned access into which a range of bytes splits. */
static inline unsigned aligned_part(uint64_t offset, uint64_t size) {
    unsigned part = 16;
    while (part > size || offset % part)
        part /= 2;
    return part;
}

#endif
