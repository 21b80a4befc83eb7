/* The record of a run. It is JSON, and the text and HTML reports are made from that alone. */
#ifndef SIM_RECORD_RECORD_H
#define SIM_RECORD_RECORD_H

#include "sim/base/json.h"
#include "sim/base/names.h"
#include "sim/options/options.h"

#include <jansson.h>

enum { RECORD_FORMAT = 1 };

typedef enum FindingKind {

#define FINDING(name, text, is_error) FINDING_##name,
#include "sim/record/findings.def"
} FindingKind;

/* A line of device code, or a return address in host code that the record turns into a line. */
typedef struct Place {
    SourceLine source;
    const void *host_address;
    const char *role; /* what happens there: "thread (3,0,0) writes it here"; may be null */
} Place;

/* Stands for a return address together with its callers, wherever a host address is taken. A call
 * made inside a header or a system library is then still traced to the user's line. It unwinds the
 * stack, on which the address must be; for a faulting instruction, give its address plus one. */
const void *host_call_site(const void *return_address);

enum { MAX_PLACES = 4 };

typedef struct Finding {
    FindingKind kind;
    const char *message;      /* what happened, in one sentence */
    const char *cure;         /* may be null */
    const char *kernel;       /* mangled; may be null */
    Place places[MAX_PLACES]; /* up to the first with neither a file nor an address */
    uint64_t count;
    json_t *details; /* an object of further fields, or null; the record takes it over */
} Finding;

typedef struct Record Record;

/* Null with an error if a suppression, a limit or an output file is unusable. Thread-safe. */
Record *record_create(const Options *options, Error *error);
void record_destroy(Record *record);

/* Copies the finding. One with the same kind and places only adds to the count. */
void record_finding(Record *record, const Finding *finding);

/* Makes room for a launch when the host issues it, and returns its number. */
size_t record_add_launch(Record *record, const char *kernel, Dim3 grid, Dim3 block,
                         const void *host_address);

/* Adds the fields of an object, which the record takes over, to that launch. */
void record_update_launch(Record *record, size_t launch, json_t *fields);

/* These take the value over. The first sets a top-level field; the second appends to one, where
 * equal values become one with a "count". When profiling, the "host_address" of an appended object
 * becomes its "location". */
void record_set(Record *record, const char *field, json_t *value);
void record_append(Record *record, const char *field, json_t *value);

/* The run so far, as docs/record.md describes it. Release each value, and change none. */
size_t record_launch_count(Record *record);
json_t *record_launch(Record *record, size_t launch); /* null if there is no such launch */
json_t *record_findings(Record *record);

/* Prints the report, writes the files, and returns the exit status that the contract gives. A
 * second call, or one in a forked child, only returns the status. */
int record_finish(Record *record, int program_status);

#endif
