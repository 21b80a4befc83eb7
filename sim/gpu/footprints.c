#include "sim/gpu/footprints.h"

#include "sim/check/journal/trail.h"

#include <stdlib.h>

static int by_position(const void *first, const void *second) {
    const JournalPage *a = *(JournalPage *const *)first, *b = *(JournalPage *const *)second;
    return a->allocation == b->allocation ? ORDER(a->offset, b->offset)
                                          : ORDER(a->allocation->serial, b->allocation->serial);
}

static void add_span(Spans *spans, Span span) {
    Span *last = spans->count ? &spans->items[spans->count - 1] : NULL;
    if (last && last->offset + last->size == span.offset && last->source.line == span.source.line &&
        last->source.file == span.source.file)
        last->size += span.size;
    else
        PUSH(*spans, span);
}

static void add_cell(Spans *spans, uint64_t offset, uint64_t bytes, SourceLine source) {
    while (bytes) {
        unsigned start = (unsigned)__builtin_ctzll(bytes);
        uint64_t gaps = ~(bytes >> start);
        unsigned size = gaps ? (unsigned)__builtin_ctzll(gaps) : CELL_BYTES;
        add_span(spans, (Span){offset + start, size, source});
        bytes &= ~low_bits(start + size);
    }
}

static void add_page(Footprint *footprint, const JournalPage *page, const Program *program) {
    Spans *spans[TOUCHES] = {&footprint->reads, &footprint->writes, &footprint->atomics};
    const Trail *trails = page->trails;
    for (size_t cell = 0; cell < cells_for(page->size); cell++)
        for (Touch touch = 0; touch < TOUCHES; touch++)
            add_cell(spans[touch], page->offset + cell * CELL_BYTES, trails[cell].bytes[touch],
                     program->code.items[trails[cell].last_site[touch]].source);
}

void collect_footprints(Journal *journal, const Program *program, GpuOutcome *outcome) {
    if (journal->pages.count)
        qsort((void *)journal->pages.items, journal->pages.count, sizeof(JournalPage *),
              by_position);
    Footprint *footprint = NULL;
    EACH(item, journal->pages) {
        const JournalPage *page = *item;
        if (!page->trails)
            continue;
        if (!footprint || footprint->allocation != page->allocation) {
            PUSH(outcome->footprints, (Footprint){.allocation = page->allocation});
            footprint = &outcome->footprints.items[outcome->footprints.count - 1];
        }
        add_page(footprint, page, program);
    }
}
