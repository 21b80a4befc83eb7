#include "sim/check/shape.h"

#include <stdlib.h>
#include <string.h>

static Shape *new_shape(Shapes *shapes, unsigned bytes) {
    Shape *shape = shapes->spare;
    if (shape)
        shapes->spare = shape->next_spare;
    else
        shape = aligned_alloc(_Alignof(Shape), sizeof *shape);
    if (!shape)
        fatal("out of memory");
    shapes->in_use++;
    shape->bytes = bytes;
    shape->references = 1;
    shape->measured = false;
    return shape;
}

static bool patterns_equal(const Pattern *a, const Pattern *b) {
    if (!lanes_equal(&a->lanes, &b->lanes) || a->low != b->low || a->high != b->high)
        return false;
    for (size_t warp = 0; warp < GANG_WARPS; warp++) {
        const int32_t *x = a->offset + warp * WARP_LANES, *y = b->offset + warp * WARP_LANES;
        if (a->lanes.warp[warp] == FULL_WARP) {
            if (memcmp(x, y, WARP_LANES * sizeof *x) != 0)
                return false;
            continue;
        }
        EACH_BIT(lane, a->lanes.warp[warp])
            if (x[lane] != y[lane])
                return false;
    }
    return true;
}

bool shapes_equal(const Shape *a, const Shape *b) {
    return a == b || (a->bytes == b->bytes && patterns_equal(&a->pattern, &b->pattern));
}

static void copy_pattern(Pattern *to, const Pattern *from) {
    for (size_t warp = 0; warp < GANG_WARPS; warp++)
        if (from->lanes.warp[warp])
            memcpy(to->offset + warp * WARP_LANES, from->offset + warp * WARP_LANES,
                   WARP_LANES * sizeof *to->offset);
    memcpy(&to->lanes, &from->lanes, sizeof *to - offsetof(Pattern, lanes));
}

Shape *shape_make(Shapes *shapes, Shape **slot, const Pattern *pattern, unsigned bytes) {
    Shape *shape = *slot;
    if (shape && shape->bytes == bytes && patterns_equal(&shape->pattern, pattern)) {
        shape->pattern.version = pattern->version;
        return shape;
    }
    if (shape)
        shape_release(shapes, shape);
    *slot = shape = new_shape(shapes, bytes);
    copy_pattern(&shape->pattern, pattern);
    return shape;
}

Shape *shape_of_lane(Shapes *shapes, unsigned lane, unsigned bytes) {
    Shape *shape = new_shape(shapes, bytes);
    shape->pattern = (Pattern){0};
    lanes_add(&shape->pattern.lanes, lane);
    return shape;
}

typedef struct Measurer {
    Shape *shape;
    uint8_t *hints;
    uint64_t cells; /* no piece lies at or beyond this cell */
} Measurer;

static void add_piece(Measurer *measurer, uint64_t cell, uint64_t bytes) {
    Shape *shape = measurer->shape;
    uint8_t *hint = &measurer->hints[cell % PIECE_HINTS];
    if (cell >= measurer->cells) {
        measurer->cells = cell + 1;
    } else if (*hint < shape->piece_count) {
        Piece *piece = &shape->pieces[*hint];
        if (piece->cell == cell) {
            shape->may_overlap |= (piece->bytes & bytes) != 0;
            piece->bytes |= bytes;
            return;
        }
        /* Another cell has taken the hint, so this one may have a piece already. */
        shape->may_overlap |= (piece->cell - cell) % PIECE_HINTS == 0;
    }
    *hint = (uint8_t)shape->piece_count;
    shape->pieces[shape->piece_count++] = (Piece){cell, bytes};
}

static void add_range(Measurer *measurer, unsigned lane, uint64_t size) {
    const Pattern *pattern = &measurer->shape->pattern;
    uint64_t at = (uint64_t)((int64_t)pattern->offset[lane] - pattern->low);
    for (uint64_t end = at + size; at < end; at += CELL_BYTES - at % CELL_BYTES)
        add_piece(measurer, at / CELL_BYTES, low_bits(end - at) << at % CELL_BYTES);
}

static void measure(Shapes *shapes, Shape *shape) {
    const Pattern *pattern = &shape->pattern;
    Measurer measurer = {shape, shapes->hints, 0};
    shape->measured = true;
    shape->may_overlap = pattern->same != 0;
    shape->piece_count = 0;
    for (unsigned lane = lanes_next(&pattern->lanes, 0); lane < GANG_LANES;) {
        bool consecutive = pattern->consecutive >> lane / OCTET_LANES & 1;
        bool same = pattern->same >> lane / OCTET_LANES & 1;
        add_range(&measurer, lane, consecutive ? OCTET_LANES * shape->bytes : shape->bytes);
        lane = lanes_next(&pattern->lanes, lane + (consecutive || same ? OCTET_LANES : 1));
    }
}

bool shape_may_overlap(Shapes *shapes, Shape *shape) {
    if (!shape->measured)
        measure(shapes, shape);
    return shape->may_overlap;
}

Cover shape_cover(Shapes *shapes, Shape *shape, int64_t origin) {
    if (!shape->measured)
        measure(shapes, shape);
    uint64_t start = (uint64_t)(origin + shape->pattern.low), shift = start % CELL_BYTES;
    if (!shift)
        return (Cover){shape->pieces, shape->piece_count, start / CELL_BYTES};
    Piece *placed = shapes->placed;
    size_t count = 0;
    for (const Piece *piece = shape->pieces; piece < shape->pieces + shape->piece_count; piece++) {
        uint64_t low = piece->bytes << shift, high = piece->bytes >> (CELL_BYTES - shift);
        if (count && placed[count - 1].cell == piece->cell)
            placed[count - 1].bytes |= low;
        else if (low)
            placed[count++] = (Piece){piece->cell, low};
        if (high)
            placed[count++] = (Piece){piece->cell + 1, high};
    }
    return (Cover){placed, count, start / CELL_BYTES};
}

void shapes_forget(Shapes *shapes) {
    for (size_t slot = 0; shapes->in_use && slot < RECENT_SHAPES; slot++) {
        if (shapes->recent[slot])
            shape_release(shapes, shapes->recent[slot]);
        shapes->recent[slot] = NULL;
    }
}

void shapes_free(Shapes *shapes) {
    shapes_forget(shapes);
    while (shapes->spare) {
        Shape *shape = shapes->spare;
        shapes->spare = shape->next_spare;
        free(shape);
    }
}
