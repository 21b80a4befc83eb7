/* What both tiers of the checker know of the launch that they watch. */
#ifndef SIM_CHECK_WATCH_H
#define SIM_CHECK_WATCH_H

#include "sim/check/journal.h"
#include "sim/check/survey.h"

typedef struct Watch {
    const Survey *survey;
    Targets targets;
    Journal *journal;
    atomic_bool surprised; /* by a write outside the targets, whose reads have gone unchecked */
} Watch;

#endif
