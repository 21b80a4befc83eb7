/*
 * The parts of the export reader. The text is read twice, a line at a time: the first pass only
 * learns how the file writes its numbers. A line that no layout claims is the profiler's chatter
 * or the program's output.
 */
#ifndef SIM_EXPORTS_READER_H
#define SIM_EXPORTS_READER_H

#include "sim/base/json.h"
#include "sim/exports/number.h"

typedef struct Reader {
    Export *export;
    Error *error;
    size_t line;
    bool learning;
    Notation notation;
    json_t *processes;        /* process ID -> its number */
    json_t *measurements;     /* identity -> index in the export */
    json_t *noted;            /* names of the metrics that already have a note */
    size_t current;           /* the measurement that readings join */
    bool summary;             /* it is of several launches */
    bool saw_table;           /* of either profiler, with or without our metrics */
    const char *lost_counter; /* the note on a counter that would have decided */
    char *complaint;          /* the first error message of the profiler's own */
} Reader;

/* What the export says of a launch, as text. Anything but the kernel may be empty. */
typedef struct Identity {
    const char *kernel, *process, *id, *grid, *block, *invocations;
} Identity;

/* Chooses the measurement that the next readings belong to. One without an ID begins anew at each
 * call if `fresh`, and otherwise once it would hold `metric` twice. */
bool reader_launch(Reader *reader, const Identity *identity, bool fresh, const char *metric);

/* A metric that cusim does not have is skipped. A statistic that is not given is null. */
bool reader_figure(Reader *reader, const char *metric, const char *unit,
                   const char *const texts[STATISTICS]);

/* Takes a name such as "Tesla V100 (0)" or a compute capability such as "9.0". */
void reader_hardware(Reader *reader, const char *name);
void reader_capability(Reader *reader, const char *capability);

bool reader_knows(const char *metric);

/* Fails with the file and line in front of the message. */
bool reader_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2);

typedef enum Claim { NOT_MINE, TAKEN, REFUSED } Claim;

static inline Claim claim_if(bool ok) {
    return ok ? TAKEN : REFUSED;
}

/* Comma-separated tables, or what a spreadsheet made of them. */
typedef struct CsvLayout CsvLayout;
CsvLayout *csv_layout_create(void);
Claim csv_layout_line(CsvLayout *layout, Reader *reader, const char *line);
void csv_layout_destroy(CsvLayout *layout);

/* What the profilers print for people. Empty when zeroed; the line is cut up in place. */
typedef struct PlainLayout {
    bool in_kernel, has_total;
    char *nvprof_kernel;
    char process[24];
} PlainLayout;

Claim plain_layout_line(PlainLayout *layout, Reader *reader, char *line);

#endif
