/* Turns return addresses in host code into lines of the user's source. */
#ifndef SIM_RECORD_HOST_LINES_H
#define SIM_RECORD_HOST_LINES_H

#include "sim/base/json.h"

typedef struct HostLines HostLines;

HostLines *host_lines_create(void);
void host_lines_destroy(HostLines *lines);

/* The "host_address" of an object in the record, or null. */
static inline const void *host_address_of(const json_t *object) {
    return (const void *)(uintptr_t)integer_field(object, "host_address");
}

/* Starting the symbolizer is slow, so say which addresses are wanted before looking any up. */
void host_lines_want(HostLines *lines, const void *address);

/* The innermost line of the user's at that address or call site; line 0 if there is none. */
SourceLine host_lines_find(HostLines *lines, const void *address);

/* If that line is in a header, it is a helper's: this is the innermost line in no header, from
 * which the helper was reached. Otherwise its line is 0. */
SourceLine host_lines_caller(HostLines *lines, const void *address);

/* Why lines are missing although the program may have them, or null. */
const char *host_lines_problem(const HostLines *lines);

#endif
