/* Notes which bytes of global memory a launch touches, and from where, in the journal's pages. */
#ifndef SIM_CHECK_JOURNAL_TRAIL_H
#define SIM_CHECK_JOURNAL_TRAIL_H

#include "sim/check/journal/journal.h"
#include "sim/exec/observer.h"

/* One for each cell. */
struct Trail {
    _Atomic uint64_t bytes[TOUCHES];
    _Atomic uint32_t last_site[TOUCHES]; /* the greatest index of an instruction that touched it */
};

Observer trail_observer(Journal *journal);

#endif
