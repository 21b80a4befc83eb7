#include "runtime/races/claims.h"

#include <stdlib.h>
#include <string.h>

size_t claims_from(const ByteClaims *claims, uint64_t offset) {
    size_t low = 0, high = claims->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (claims->items[middle].end > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void keep_part(ByteClaims *merged, ByteClaim claim, uint64_t from, uint64_t to) {
    claim.offset = claim.offset > from ? claim.offset : from;
    claim.end = claim.end < to ? claim.end : to;
    if (claim.offset < claim.end)
        PUSH(*merged, claim);
}

/* Replaces claims `first` up to `last`. */
static void splice(ByteClaims *claims, size_t first, size_t last, const ByteClaims *merged) {
    size_t tail = claims->count - last, count = first + merged->count + tail;
    if (count > claims->capacity) {
        claims->capacity = count + count / 2;
        claims->items = reallocate(claims->items, claims->capacity, sizeof(ByteClaim));
    }
    memmove(claims->items + first + merged->count, claims->items + last, tail * sizeof(ByteClaim));
    memcpy(claims->items + first, merged->items, merged->count * sizeof(ByteClaim));
    claims->count = count;
}

void claims_add(ByteClaims *claims, const Span *spans, size_t count, Claimant author) {
    if (count == 0)
        return;
    ByteClaims merged = {0};
    size_t first = claims_from(claims, spans[0].offset), next = first;
    uint64_t covered = 0; /* the end of the span before */
    for (const Span *span = spans; span < spans + count; span++) {
        uint64_t end = span->offset + span->size;
        for (; next < claims->count && claims->items[next].offset < end; next++) {
            keep_part(&merged, claims->items[next], covered, span->offset);
            if (claims->items[next].end > end)
                break;
        }
        PUSH(merged, (ByteClaim){span->offset, end, span->source, author});
        covered = end;
    }
    if (next < claims->count && claims->items[next].offset < covered)
        keep_part(&merged, claims->items[next++], covered, UINT64_MAX);
    splice(claims, first, next, &merged);
    free(merged.items);
}
