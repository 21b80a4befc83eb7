/*
 * The screen within a block: between two barriers, is any byte written by one thread and touched
 * by another? Accesses are only logged. A log is examined when the interval ends, if it holds a
 * write, and lane by lane only if the ranges of its accesses overlap.
 */
#ifndef SIM_CHECK_INTERVAL_H
#define SIM_CHECK_INTERVAL_H

#include "sim/check/journal.h"
#include "sim/check/outline.h"
#include "sim/check/table.h"
#include "sim/exec/block.h"

/* How often each warp of a gang has met at __syncwarp. */
typedef struct Phases {
    uint16_t warp[GANG_WARPS];
} Phases;

typedef struct LogEntry {
    Outline *outline;
    uint64_t start, end; /* addresses */
    Phases phases;
    unsigned gang;
    Touch touch;
} LogEntry;

/* The interval's accesses to one region. Empty when zeroed. */
typedef struct Log {
    VECTOR(LogEntry) entries;
    unsigned touches; /* a bit for each Touch so far */
    bool spilled;     /* earlier entries have gone to Interval.owners */
} Log;

typedef struct Interval {
    Outlines *outlines;
    unsigned grain_bits; /* owners are kept per word, or per byte if the kernel writes bytes */
    bool suspect;
    uint64_t accesses;
    Table *disputed; /* gets the pages of the clashes, unless it is null */
    Phases phases[MAX_GANGS];
    VECTOR(Log *) logs; /* those in use */
    VECTOR(const LogEntry *) sorted;
    Table cells;
    uint32_t *owners; /* for each cell in the table, for each grain of it */
    size_t owner_capacity;
} Interval;

/* `address` is where the outline's origin lies. */
void interval_add(Interval *interval, Log *log, Outline *outline, uint64_t address, unsigned gang,
                  Touch touch);

/* Every lane of the warp has met, so what they did before cannot race with what they do next. */
static inline void interval_meet(Interval *interval, unsigned gang, unsigned warp) {
    interval->phases[gang].warp[warp]++;
}

void interval_note_clash(Interval *interval, uint64_t address);

/* Sets `suspect` if there may have been a race, and begins the next interval. */
void interval_end(Interval *interval);
void interval_free(Interval *interval);

#endif
