/* Runs a built program under many seeds, several at a time, and merges what they give. */
#ifndef CLI_EXPLORE_SEARCH_H
#define CLI_EXPLORE_SEARCH_H

#include "cli/program.h"

#include <jansson.h>

typedef struct SeedRange {
    uint64_t first, last;
} SeedRange;

/* Returns the exploration's record. After Ctrl-C it covers the seeds that had finished. */
json_t *search_schedules(const UserProgram *program, SeedRange seeds, bool *interrupted);

#endif
