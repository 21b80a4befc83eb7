/* What the host gets only by waiting: the text that kernels print, and the end of its work. */
#ifndef RUNTIME_KERNELS_OUTPUT_H
#define RUNTIME_KERNELS_OUTPUT_H

#include "runtime/queue/queue.h"

void output_start(Context *context);
void output_end(Context *context); /* after a flush */

/* Holds a launch's printf and assert messages back until output_flush(). */
void output_keep(const Task *task, const GpuOutcome *outcome);
void output_flush(Context *context);

/* The task has run although the host was not waiting for it. */
void output_note_unawaited(const Task *task);

/* At exit: reports the text that the host never got and, unless it gave up, the tasks that it never
 * waited for. */
void output_report_unawaited(Context *context, bool gave_up);

#endif
