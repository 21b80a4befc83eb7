/* The record's lists of copies, notes and the like, which stay small however long a program runs.
 */
#ifndef SIM_RECORD_LISTS_H
#define SIM_RECORD_LISTS_H

#include "sim/base/json.h"

/* Appends to a field of the record, and takes the value over. Equal values become one with a
 * count, except on a timeline, which is cut short instead. `seen` starts as an empty object. */
void list_append(json_t *record, json_t *seen, const char *field, json_t *value);

/* An entry of the list "unchecked". */
json_t *unchecked_entry(const char *what, const char *why, bool routine);

#endif
