#include "sim/check/verdict/verdict.h"

#include <stdlib.h>

bool same_line(const Instruction *a, const Instruction *b) {
    const SourceLine *x = &a->source, *y = &b->source;
    return x->line == y->line &&
           (x->file == y->file || (x->file && y->file && strcmp(x->file, y->file) == 0));
}

static bool same_lines(const RaceParty a[2], const RaceParty b[2]) {
    for (unsigned first = 0; first < 2; first++)
        if (same_line(a[0].instruction, b[first].instruction) &&
            same_line(a[1].instruction, b[1 - first].instruction))
            return true;
    return false;
}

Race *verdict_race(Verdict *verdict, const RaceParty parties[2]) {
    EACH(known, verdict->races)
        if (same_lines(known->parties, parties))
            return known;
    PUSH(verdict->races, (Race){.parties = {parties[0], parties[1]}});
    return &verdict->races.items[verdict->races.count - 1];
}

void verdict_add_misuse(Verdict *verdict, const Misuse *misuse) {
    EACH(known, verdict->misuses)
        if (same_line(known->origin, misuse->origin) && same_line(known->use, misuse->use) &&
            known->origin->opcode == misuse->origin->opcode &&
            known->region.space == misuse->region.space) {
            known->count++;
            return;
        }
    PUSH(verdict->misuses, *misuse);
}

/* `sum += x` on unset memory is a second bug, whether or not it races with itself. */
static bool is_early_read(const Verdict *verdict, const Misuse *misuse) {
    EACH(race, verdict->races)
        for (unsigned reader = 0; reader < 2; reader++) {
            const RaceParty *writer = &race->parties[1 - reader];
            if (same_line(race->parties[reader].instruction, misuse->origin) &&
                role_writes(writer->role) && !same_line(writer->instruction, misuse->origin))
                return true;
        }
    return false;
}

void verdict_drop_early_reads(Verdict *verdict) {
    size_t kept = 0;
    EACH(misuse, verdict->misuses)
        if (!is_early_read(verdict, misuse))
            verdict->misuses.items[kept++] = *misuse;
    verdict->misuses.count = kept;
}

void verdict_clear(Verdict *verdict) {
    free(verdict->races.items);
    free(verdict->misuses.items);
    *verdict = (Verdict){0};
}
