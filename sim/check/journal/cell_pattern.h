/*
 * A lasting copy of an AccessPattern, with the bytes that it covers worked out once. Most accesses
 * repeat their pattern at a new origin, so they are checked a cell at a time, not lane by lane.
 */
#ifndef SIM_CHECK_JOURNAL_CELL_PATTERN_H
#define SIM_CHECK_JOURNAL_CELL_PATTERN_H

#include "sim/check/journal/bits.h"
#include "sim/exec/observer.h"

/* Some bytes of one cell. */
typedef struct CellPiece {
    uint64_t cell, bytes;
} CellPiece;

enum { MAX_PIECES = 2 * GANG_LANES };

typedef struct CellPattern {
    AccessPattern pattern;
    unsigned bytes; /* of one lane */
    unsigned references;
    struct CellPattern *next_spare;
    bool measured;    /* the rest is valid */
    bool may_overlap; /* false only if no two lanes share a byte */
    unsigned piece_count;
    CellPiece pieces[GANG_LANES]; /* the lowest byte is the first of cell 0 */
} CellPattern;

enum { RECENT_CELL_PATTERNS = 64, PIECE_HINTS = 1024 };

/* One slot's cell patterns. Empty when zeroed. */
typedef struct CellPatterns {
    CellPattern *recent[RECENT_CELL_PATTERNS];
    CellPattern *spare;
    size_t in_use;
    uint8_t
        hints[PIECE_HINTS]; /* where a cell's piece may be, in the cell pattern being measured */
    CellPiece placed[MAX_PIECES];
} CellPatterns;

CellPattern *cell_pattern_make(CellPatterns *cell_patterns, CellPattern **slot,
                               const AccessPattern *pattern, unsigned bytes);

/* Valid until the next call, unless the caller adds a reference. */
static inline CellPattern *cell_pattern_of(CellPatterns *cell_patterns,
                                           const AccessPattern *pattern, unsigned bytes) {
    CellPattern **slot =
        &cell_patterns->recent[(uintptr_t)pattern / sizeof *pattern % RECENT_CELL_PATTERNS];
    CellPattern *cell_pattern = *slot;
    if (cell_pattern && cell_pattern->pattern.version == pattern->version &&
        cell_pattern->bytes == bytes)
        return cell_pattern;
    return cell_pattern_make(cell_patterns, slot, pattern, bytes);
}

static inline void cell_pattern_release(CellPatterns *cell_patterns, CellPattern *cell_pattern) {
    if (--cell_pattern->references)
        return;
    cell_pattern->next_spare = cell_patterns->spare;
    cell_patterns->spare = cell_pattern;
    cell_patterns->in_use--;
}

/* The cell pattern of one lane's access. The caller releases it. */
CellPattern *cell_pattern_of_lane(CellPatterns *cell_patterns, unsigned lane, unsigned bytes);

bool cell_patterns_equal(const CellPattern *a, const CellPattern *b);
bool cell_pattern_may_overlap(CellPatterns *cell_patterns, CellPattern *cell_pattern);

/* The pieces of a cell pattern at some origin: piece p covers cell first_cell + p.cell. */
typedef struct Cover {
    const CellPiece *items;
    size_t count;
    uint64_t first_cell;
} Cover;

/* Valid until the next call. A cell may come more than once. */
Cover cell_pattern_cover(CellPatterns *cell_patterns, CellPattern *cell_pattern, int64_t origin);

/* Patterns' versions mean nothing once their launch is over. */
void cell_patterns_forget(CellPatterns *cell_patterns);
void cell_patterns_free(CellPatterns *cell_patterns);

/* The size of the first aligned access into which a range of bytes splits. */
static inline unsigned aligned_part(uint64_t offset, uint64_t size) {
    unsigned part = 16;
    while (part > size || offset % part)
        part /= 2;
    return part;
}

#endif
