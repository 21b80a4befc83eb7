/*
 * What is left to say when the program ends: leaks, lost output, and what a crash was about. All
 * else is on record already, and stays there if none of this gets to run.
 */
#ifndef RUNTIME_CORE_ENDING_H
#define RUNTIME_CORE_ENDING_H

#include <stdbool.h>

void ending_prepare(void);

/* For the monitor's thread. If a thread has crashed, does for it what its signal handler may not.
 */
void ending_attend_crash(void);

/* Likewise: whether the program's last thread has left by pthread_exit. */
bool ending_is_overdue(void);

#endif
