/* The options of a run. `cusim run` hands them to the program in CUSIM_OPTIONS. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include "sim/base/base.h"
#include "sim/device/device.h"

typedef VECTOR(char *) Words;

typedef struct Options {
    const Device *device;      /* --device D */
    char *json, *html;         /* --json FILE, --html FILE */
    uint64_t seed;             /* --seed N */
    unsigned jobs;             /* --jobs N; never 0 */
    bool profile;              /* --profile or --html: count, and model time */
    bool check_all;            /* every check: the default mode, --check or --html */
    bool check_bounds;         /* bounds, pointers and the warnings: all but --no-check */
    bool strict;               /* --strict */
    bool quiet;                /* --quiet: write the record, print no report */
    Words fail_on;             /* --fail-on KIND, repeatable */
    Words suppress;            /* --suppress KIND[:FILE[:LINE]], repeatable */
    Words suppression_files;   /* --suppressions FILE, repeatable */
    Words limits;              /* --limit 'METRIC<=VALUE', repeatable: thresholds on counters */
    Words focus;               /* --focus FILE:LINE, repeatable: a seed always switches there */
    char *trace;               /* --trace BLOCK,THREAD */
    char *compare;             /* --compare EXPORT: put the comparison in the record and page */
    uint64_t max_instructions; /* --max-instructions N; 0 is no limit */
    uint64_t max_memory;       /* --max-memory BYTES; 0 is no limit */
    double timeout;            /* --timeout SECONDS; 0 is no limit */
} Options;

/* The defaults, overridden by CUSIM_OPTIONS. */
bool options_from_environment(Options *options, Error *error);
void options_free(Options *options);

#endif
