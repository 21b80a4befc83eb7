/* What the user asked to be done with findings: --fail-on, --suppress and --suppressions. */
#ifndef SIM_RECORD_POLICY_H
#define SIM_RECORD_POLICY_H

#include "sim/record/record.h"

typedef struct Suppression {
    FindingKind kind;
    bool any_kind;
    char *file;    /* null for any */
    uint32_t line; /* 0 for any */
} Suppression;

typedef struct Policy {
    uint64_t errors; /* a bit for each kind that is one */
    VECTOR(Suppression) suppressions;
} Policy;

const char *finding_kind_name(FindingKind kind);

/* Free the policy whether or not this succeeds. */
bool policy_read(Policy *policy, const Options *options, Error *error);
void policy_free(Policy *policy);

bool policy_is_error(const Policy *policy, FindingKind kind);
bool policy_suppresses(const Policy *policy, FindingKind kind, const json_t *locations);

#endif
