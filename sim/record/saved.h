/* Records that were written earlier: reading one, and joining the parts of a search. */
#ifndef SIM_RECORD_SAVED_H
#define SIM_RECORD_SAVED_H

#include "sim/base/json.h"

/* Null with an error if the file is not a record that this cusim can read. */
json_t *record_load(const char *path, Error *error);

/* The same, but "launches" may be left empty: no report reads them. */
json_t *record_load_for_report(const char *path, Error *error);

/*
 * Adds one exploration's record to another's; `into` may also be an empty object. The result does
 * not depend on how a search was split, or on the order of the parts. On failure nothing changes.
 */
bool record_merge(json_t *into, const json_t *from, Error *error);

#endif
