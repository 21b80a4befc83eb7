/* What is to be done with findings: --fail-on, --suppress, --suppressions and the default ones. */
#ifndef SIM_RECORD_POLICY_H
#define SIM_RECORD_POLICY_H

#include "sim/options/options.h"
#include "sim/record/finding.h"

/* KIND[/ORIGIN][:FILE[:LINE]], or KIND[/ORIGIN]:<LIBRARY>. What is null or 0 matches anything. */
typedef struct Suppression {
    char *rule; /* as it was written */
    bool is_default;
    const char *kind, *origin;
    char *file;
    uint32_t line;
    char *library; /* a header as it is included, or a folder with its slash */
} Suppression;

typedef struct Policy {
    bool is_error[FINDING_KINDS];
    VECTOR(Suppression) suppressions;
} Policy;

/* Free the policy whether or not this succeeds. */
bool policy_read(Policy *policy, const Options *options, Error *error);
void policy_free(Policy *policy);

bool policy_is_error(const Policy *policy, const char *kind);

/* The first rule that hides a finding of the record, or null. The default ones come first. */
const Suppression *policy_suppression(const Policy *policy, const json_t *finding);

#endif
