/* Which bits of an operation's result are undefined, given those of its inputs. */
#ifndef SIM_CHECK_UNDEFINED_FLOW_H
#define SIM_CHECK_UNDEFINED_FLOW_H

#include "sim/isa/operation.h"

typedef struct FlowInput {
    uint64_t value, undefined;
    bool constant;
} FlowInput;

typedef struct FlowResult {
    uint64_t undefined;
    bool computed; /* as opposed to moved about, as a compiler does to pack fields in a word */
} FlowResult;

FlowResult flow_through(const Operation *operation, const FlowInput in[MAX_OPERATION_INPUTS]);

#endif
