/* Child processes. They get their arguments as they are: no shell is involved. */
#ifndef CLI_SYSTEM_PROCESS_H
#define CLI_SYSTEM_PROCESS_H

#include "sim/options/words.h"

#include <sys/types.h>

/* The files that stand for a child's standard streams. Null shares ours; outputs are truncated. */
typedef struct Streams {
    const char *input, *output, *errors;
} Streams;

/*
 * Runs `file`; the first word of the command is only its name. `settings` (NAME=VALUE; may be null)
 * override our environment. Failing to start is fatal.
 */
pid_t process_start(const char *file, const Words *command, const Words *settings, Streams streams);

/* The child's status as a shell gives it: 128 + N if signal N ended it. */
int process_wait(pid_t child);

/* Like process_start, but replaces this process. */
_Noreturn void process_exec(const char *file, const Words *command, const Words *settings);

/* A child whose standard error is kept in memory, so that it survives a full disk. */
typedef struct Captured {
    pid_t child;
    int errors;
} Captured;

Captured process_capture(const Words *command);

/* The status, and all that the child wrote on standard error, which the caller frees. */
int process_collect(Captured captured, char **errors);

#endif
