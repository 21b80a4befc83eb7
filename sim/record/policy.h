/* What the user asked to be done with findings: --fail-on, --suppress and --suppressions. */
#ifndef SIM_RECORD_POLICY_H
#define SIM_RECORD_POLICY_H

#include "sim/options/options.h"
#include "sim/record/finding.h"

typedef struct Suppression {
    const char *kind; /* null for any */
    char *file;    /* null for any */
    uint32_t line; /* 0 for any */
} Suppression;

typedef struct Policy {
    bool is_error[FINDING_KINDS];
    VECTOR(Suppression) suppressions;
} Policy;

/* Free the policy whether or not this succeeds. */
bool policy_read(Policy *policy, const Options *options, Error *error);
void policy_free(Policy *policy);

bool policy_is_error(const Policy *policy, const char *kind);
bool policy_suppresses(const Policy *policy, const json_t *finding);

#endif
