/*
 * The rules of docs/checking.md in their plainest form: a full vector clock for every thread, every
 * access kept, every pair compared. It knows plain accesses, atomics, fences and barriers.
 */
#ifndef TESTS_UNIT_RACE_REFERENCE_H
#define TESTS_UNIT_RACE_REFERENCE_H

#include "sim/exec/launch.h"

enum { REFERENCE_LINES = 32 };

typedef struct Reference Reference;

/* For one run, on one worker, of a kernel whose lines are below REFERENCE_LINES. */
Reference *reference_create(const Launch *launch);
Observer reference_observer(Reference *reference);
void reference_destroy(Reference *reference);

bool reference_found_race(const Reference *reference);

/* Whether accesses on these lines conflicted and were unordered, whatever values they stored. */
bool reference_unordered(const Reference *reference, uint32_t line, uint32_t other_line);

#endif
