/*
 * Runs the user's program as a child, and keeps its record in this process. Whatever becomes of the
 * program, the record has all that it reported, and --timeout is enforced from outside.
 */
#ifndef CLI_SUPERVISE_H
#define CLI_SUPERVISE_H

#include "cli/program.h"
#include "sim/events/collector.h"
#include "sim/os/os.h"

#define SUPERVISION_TICK_SECONDS 0.1 /* between looks at the time limit */

typedef struct Supervision {
    Record *record;
    Hub *hub;
    Collector *collector;
    pid_t child;
    double timeout;

    /* Once it is over: */
    int status;        /* as a shell gives it, or 0 if the time limit stopped it */
    int signal_number; /* that ended it, or 0 */
} Supervision;

/* Starts the built program. From the first call on, signals wait for supervision_wait(). */
void supervision_start(Supervision *run, const UserProgram *program, const Options *options,
                       Streams streams);

/* Sleeps until there may be news of a child, and returns any other signal that has come. */
Arrival supervision_wait(double seconds);

/* Whether the program has ended. It is killed if its time is up. */
bool supervision_is_over(Supervision *run);

/* Ends it now. */
void supervision_kill(Supervision *run);

/* Waits for it to end, and passes on to it the signals that are sent to this process. Returns the
 * last signal that came, or 0. */
int supervision_attend(Supervision *run);

/* Lets signals act on this process again, once no program runs. supervision_attend() does it. */
void supervision_release_signals(void);

/* Once it is over, returns its record without "launches". */
json_t *supervision_conclude(Supervision *run);
void supervision_free(Supervision *run);

/* Ends this process as the signal would, so that our parent sees what became of the program. */
_Noreturn void supervision_die_likewise(int signal_number);

#endif
