/* Collects findings as they occur, and lists each distinct one with its count. */
#ifndef SIM_RECORD_FINDINGS_H
#define SIM_RECORD_FINDINGS_H

#include "sim/record/host_lines.h"
#include "sim/record/policy.h"

/* Empty when zeroed. */
typedef struct Findings {
    struct Occurrence *occurrences;
} Findings;

void findings_add(Findings *findings, const Finding *finding);
void findings_free(Findings *findings);

/* The record's "findings": errors first, each in source order. Paths are given as seen from the
 * directory. `suppressed` becomes the number that the policy left out. */
json_t *findings_list(const Findings *findings, const Policy *policy, HostLines *host_lines,
                      const char *directory, size_t *suppressed);

/* Joins the findings of one kind and the same lines, and orders the list. Takes the list over. */
json_t *findings_merge(json_t *list);

/* Of two stories of one race, the better one is told. */
typedef enum StoryWorth { STORY_NONE, STORY_BARE, STORY_WITH_VALUES, STORY_GONE_WRONG } StoryWorth;

StoryWorth story_worth(const json_t *story);

/* How many findings of a list are errors. */
size_t count_errors(const json_t *list);

#endif
