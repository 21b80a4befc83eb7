/*
 * The fast executor. It may only skip work: whatever it has no shortcut for it hands to
 * sim/reference, and the tests require the two to agree in results, findings and counters.
 *
 * docs/performance.md lists the shortcuts, and code.h what they share.
 */
#ifndef SIM_FAST_FAST_H
#define SIM_FAST_FAST_H

#include "sim/base/base.h"
#include "sim/machine/executor.h"

/* With the widest vectors that the host has. Null with an error if CUSIM_VECTOR is wrong. */
const Executor *fast_executor(Error *error);

#endif
