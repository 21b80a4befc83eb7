/* A thread that watches the run from outside: the progress bar, --timeout and Ctrl-C. */
#ifndef RUNTIME_CORE_MONITOR_H
#define RUNTIME_CORE_MONITOR_H

#include "sim/exec/launch.h"

void monitor_start(void);

/* A launch runs between these two, under the control that the first returns. */
LaunchControl *monitor_begin_launch(const char *kernel, uint64_t blocks);
void monitor_end_launch(void);

/* Asks for the run to end. A signal handler may call it. */
void monitor_interrupt(int signal_number);

/* The signal that asked for it, or 0. */
int monitor_signal(void);

void monitor_hide_progress(void);

#endif
