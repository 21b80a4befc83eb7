/* Writes the record however the program ends: by exit, a fault, a signal, or the time limit. */
#ifndef RUNTIME_CORE_ENDING_H
#define RUNTIME_CORE_ENDING_H

void ending_prepare(void);

/* Writes the record, and ends the process by the signal's default action. */
_Noreturn void end_by_signal(int signal_number);

#endif
