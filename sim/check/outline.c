#include "sim/check/outline.h"

#include <stdlib.h>
#include <string.h>

static Outline *new_outline(Outlines *outlines, unsigned bytes) {
    Outline *outline = outlines->spare;
    if (outline)
        outlines->spare = outline->next_spare;
    else
        outline = aligned_alloc(_Alignof(Outline), sizeof *outline);
    if (!outline)
        fatal("out of memory");
    outlines->in_use++;
    outline->bytes = bytes;
    outline->references = 1;
    outline->measured = false;
    return outline;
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

bool outlines_equal(const Outline *a, const Outline *b) {
    return a == b || (a->bytes == b->bytes && patterns_equal(&a->pattern, &b->pattern));
}

static void copy_pattern(Pattern *to, const Pattern *from) {
    for (size_t warp = 0; warp < GANG_WARPS; warp++)
        if (from->lanes.warp[warp])
            memcpy(to->offset + warp * WARP_LANES, from->offset + warp * WARP_LANES,
                   WARP_LANES * sizeof *to->offset);
    memcpy(&to->lanes, &from->lanes, sizeof *to - offsetof(Pattern, lanes));
}

Outline *outline_make(Outlines *outlines, Outline **slot, const Pattern *pattern, unsigned bytes) {
    Outline *outline = *slot;
    if (outline && outline->bytes == bytes && patterns_equal(&outline->pattern, pattern)) {
        outline->pattern.version = pattern->version;
        return outline;
    }
    if (outline)
        outline_release(outlines, outline);
    *slot = outline = new_outline(outlines, bytes);
    copy_pattern(&outline->pattern, pattern);
    return outline;
}

Outline *outline_of_lane(Outlines *outlines, unsigned lane, unsigned bytes) {
    Outline *outline = new_outline(outlines, bytes);
    outline->pattern = (Pattern){0};
    lanes_add(&outline->pattern.lanes, lane);
    return outline;
}

typedef struct Measurer {
    Outline *outline;
    uint8_t *hints;
    uint64_t cells; /* no piece lies at or beyond this cell */
} Measurer;

static void add_piece(Measurer *measurer, uint64_t cell, uint64_t bytes) {
    Outline *outline = measurer->outline;
    uint8_t *hint = &measurer->hints[cell % PIECE_HINTS];
    if (cell >= measurer->cells) {
        measurer->cells = cell + 1;
    } else if (*hint < outline->piece_count) {
        Piece *piece = &outline->pieces[*hint];
        if (piece->cell == cell) {
            outline->may_overlap |= (piece->bytes & bytes) != 0;
            piece->bytes |= bytes;
            return;
        }
        /* Another cell has taken the hint, so this one may have a piece already. */
        outline->may_overlap |= (piece->cell - cell) % PIECE_HINTS == 0;
    }
    *hint = (uint8_t)outline->piece_count;
    outline->pieces[outline->piece_count++] = (Piece){cell, bytes};
}

static void add_range(Measurer *measurer, unsigned lane, uint64_t size) {
    const Pattern *pattern = &measurer->outline->pattern;
    uint64_t at = (uint64_t)((int64_t)pattern->offset[lane] - pattern->low);
    for (uint64_t end = at + size; at < end; at += CELL_BYTES - at % CELL_BYTES)
        add_piece(measurer, at / CELL_BYTES, low_bits(end - at) << at % CELL_BYTES);
}

static void measure(Outlines *outlines, Outline *outline) {
    const Pattern *pattern = &outline->pattern;
    Measurer measurer = {outline, outlines->hints, 0};
    outline->measured = true;
    outline->may_overlap = pattern->same != 0;
    outline->piece_count = 0;
    for (unsigned lane = lanes_next(&pattern->lanes, 0); lane < GANG_LANES;) {
        bool consecutive = pattern->consecutive >> lane / OCTET_LANES & 1;
        bool same = pattern->same >> lane / OCTET_LANES & 1;
        add_range(&measurer, lane, consecutive ? OCTET_LANES * outline->bytes : outline->bytes);
        lane = lanes_next(&pattern->lanes, lane + (consecutive || same ? OCTET_LANES : 1));
    }
}

bool outline_may_overlap(Outlines *outlines, Outline *outline) {
    if (!outline->measured)
        measure(outlines, outline);
    return outline->may_overlap;
}

Cover outline_cover(Outlines *outlines, Outline *outline, int64_t origin) {
    if (!outline->measured)
        measure(outlines, outline);
    uint64_t start = (uint64_t)(origin + outline->pattern.low), shift = start % CELL_BYTES;
    if (!shift)
        return (Cover){outline->pieces, outline->piece_count, start / CELL_BYTES};
    Piece *placed = outlines->placed;
    size_t count = 0;
    for (const Piece *piece = outline->pieces; piece < outline->pieces + outline->piece_count;
         piece++) {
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

void outlines_forget(Outlines *outlines) {
    for (size_t slot = 0; outlines->in_use && slot < RECENT_OUTLINES; slot++) {
        if (outlines->recent[slot])
            outline_release(outlines, outlines->recent[slot]);
        outlines->recent[slot] = NULL;
    }
}

void outlines_free(Outlines *outlines) {
    outlines_forget(outlines);
    while (outlines->spare) {
        Outline *outline = outlines->spare;
        outlines->spare = outline->next_spare;
        free(outline);
    }
}
