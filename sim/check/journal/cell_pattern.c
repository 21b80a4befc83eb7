#include "sim/check/journal/cell_pattern.h"

#include <stdlib.h>
#include <string.h>

static CellPattern *new_cell_pattern(CellPatterns *cell_patterns, unsigned bytes) {
    CellPattern *cell_pattern = cell_patterns->spare;
    if (cell_pattern)
        cell_patterns->spare = cell_pattern->next_spare;
    else
        cell_pattern = aligned_alloc(_Alignof(CellPattern), sizeof *cell_pattern);
    if (!cell_pattern)
        fatal("out of memory");
    cell_patterns->in_use++;
    cell_pattern->bytes = bytes;
    cell_pattern->references = 1;
    cell_pattern->measured = false;
    return cell_pattern;
}

static bool patterns_equal(const AccessPattern *a, const AccessPattern *b) {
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

bool cell_patterns_equal(const CellPattern *a, const CellPattern *b) {
    return a == b || (a->bytes == b->bytes && patterns_equal(&a->pattern, &b->pattern));
}

static void copy_pattern(AccessPattern *to, const AccessPattern *from) {
    for (size_t warp = 0; warp < GANG_WARPS; warp++)
        if (from->lanes.warp[warp])
            memcpy(to->offset + warp * WARP_LANES, from->offset + warp * WARP_LANES,
                   WARP_LANES * sizeof *to->offset);
    memcpy(&to->lanes, &from->lanes, sizeof *to - offsetof(AccessPattern, lanes));
}

CellPattern *cell_pattern_make(CellPatterns *cell_patterns, CellPattern **slot,
                               const AccessPattern *pattern, unsigned bytes) {
    CellPattern *cell_pattern = *slot;
    if (cell_pattern && cell_pattern->bytes == bytes &&
        patterns_equal(&cell_pattern->pattern, pattern)) {
        cell_pattern->pattern.version = pattern->version;
        return cell_pattern;
    }
    if (cell_pattern)
        cell_pattern_release(cell_patterns, cell_pattern);
    *slot = cell_pattern = new_cell_pattern(cell_patterns, bytes);
    copy_pattern(&cell_pattern->pattern, pattern);
    return cell_pattern;
}

CellPattern *cell_pattern_of_lane(CellPatterns *cell_patterns, unsigned lane, unsigned bytes) {
    CellPattern *cell_pattern = new_cell_pattern(cell_patterns, bytes);
    cell_pattern->pattern = (AccessPattern){0};
    lanes_add(&cell_pattern->pattern.lanes, lane);
    return cell_pattern;
}

typedef struct Measurer {
    CellPattern *cell_pattern;
    uint8_t *hints;
    uint64_t cells; /* no piece lies at or beyond this cell */
} Measurer;

static void add_piece(Measurer *measurer, uint64_t cell, uint64_t bytes) {
    CellPattern *cell_pattern = measurer->cell_pattern;
    uint8_t *hint = &measurer->hints[cell % PIECE_HINTS];
    if (cell >= measurer->cells) {
        measurer->cells = cell + 1;
    } else if (*hint < cell_pattern->piece_count) {
        CellPiece *piece = &cell_pattern->pieces[*hint];
        if (piece->cell == cell) {
            cell_pattern->may_overlap |= (piece->bytes & bytes) != 0;
            piece->bytes |= bytes;
            return;
        }
        /* Another cell has taken the hint, so this one may have a piece already. */
        cell_pattern->may_overlap |= (piece->cell - cell) % PIECE_HINTS == 0;
    }
    *hint = (uint8_t)cell_pattern->piece_count;
    cell_pattern->pieces[cell_pattern->piece_count++] = (CellPiece){cell, bytes};
}

static void add_range(Measurer *measurer, unsigned lane, uint64_t size) {
    const AccessPattern *pattern = &measurer->cell_pattern->pattern;
    uint64_t at = (uint64_t)((int64_t)pattern->offset[lane] - pattern->low);
    for (uint64_t end = at + size; at < end; at += CELL_BYTES - at % CELL_BYTES)
        add_piece(measurer, at / CELL_BYTES, low_bits(end - at) << at % CELL_BYTES);
}

static void measure(CellPatterns *cell_patterns, CellPattern *cell_pattern) {
    const AccessPattern *pattern = &cell_pattern->pattern;
    Measurer measurer = {cell_pattern, cell_patterns->hints, 0};
    cell_pattern->measured = true;
    cell_pattern->may_overlap = pattern->same != 0;
    cell_pattern->piece_count = 0;
    for (unsigned lane = lanes_next(&pattern->lanes, 0); lane < GANG_LANES;) {
        bool consecutive = pattern->consecutive >> lane / OCTET_LANES & 1;
        bool same = pattern->same >> lane / OCTET_LANES & 1;
        add_range(&measurer, lane,
                  consecutive ? OCTET_LANES * cell_pattern->bytes : cell_pattern->bytes);
        lane = lanes_next(&pattern->lanes, lane + (consecutive || same ? OCTET_LANES : 1));
    }
}

bool cell_pattern_may_overlap(CellPatterns *cell_patterns, CellPattern *cell_pattern) {
    if (!cell_pattern->measured)
        measure(cell_patterns, cell_pattern);
    return cell_pattern->may_overlap;
}

Cover cell_pattern_cover(CellPatterns *cell_patterns, CellPattern *cell_pattern, int64_t origin) {
    if (!cell_pattern->measured)
        measure(cell_patterns, cell_pattern);
    uint64_t start = (uint64_t)(origin + cell_pattern->pattern.low), shift = start % CELL_BYTES;
    if (!shift)
        return (Cover){cell_pattern->pieces, cell_pattern->piece_count, start / CELL_BYTES};
    CellPiece *placed = cell_patterns->placed;
    size_t count = 0;
    for (const CellPiece *piece = cell_pattern->pieces;
         piece < cell_pattern->pieces + cell_pattern->piece_count; piece++) {
        uint64_t low = piece->bytes << shift, high = piece->bytes >> (CELL_BYTES - shift);
        if (count && placed[count - 1].cell == piece->cell)
            placed[count - 1].bytes |= low;
        else if (low)
            placed[count++] = (CellPiece){piece->cell, low};
        if (high)
            placed[count++] = (CellPiece){piece->cell + 1, high};
    }
    return (Cover){placed, count, start / CELL_BYTES};
}

void cell_patterns_forget(CellPatterns *cell_patterns) {
    for (size_t slot = 0; cell_patterns->in_use && slot < RECENT_CELL_PATTERNS; slot++) {
        if (cell_patterns->recent[slot])
            cell_pattern_release(cell_patterns, cell_patterns->recent[slot]);
        cell_patterns->recent[slot] = NULL;
    }
}

void cell_patterns_free(CellPatterns *cell_patterns) {
    cell_patterns_forget(cell_patterns);
    while (cell_patterns->spare) {
        CellPattern *cell_pattern = cell_patterns->spare;
        cell_patterns->spare = cell_pattern->next_spare;
        free(cell_pattern);
    }
}
