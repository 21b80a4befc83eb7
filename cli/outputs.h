/* A command's --json and --html never hold an earlier run's results, however early this one fails.
 */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "sim/options/options.h"

/* Refuses files that cannot or must not be written, and removes what an earlier run left there.
 * From then on a fatal error leaves a record that gives it. The options must last. */
void outputs_claim(const Options *options);

/* Call it before writing the real results, which no later error may replace. */
void outputs_release(void);

/* What such a record calls the step that failed: "compile", or "run", as it is at first.
 * During the first, --json holds a record that says that the run got no further. */
void outputs_enter_stage(const char *stage);

/* Leaves such a record and ends with status 2, for a failure that has been explained already. */
_Noreturn void outputs_fail(const char *message);

#endif
