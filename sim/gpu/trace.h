/* --trace: prints the source lines that one thread runs, with what it loads and stores. */
#ifndef SIM_GPU_TRACE_H
#define SIM_GPU_TRACE_H

#include "sim/exec/launch.h"

typedef struct Tracer Tracer;

/* `thread` is BLOCK,THREAD, each a number or coordinates such as (1,2). Null if it is not. */
Tracer *thread_tracer_create(const char *thread, Error *error);
void tracer_destroy(Tracer *tracer);

/* Prints the launch's heading. The launch must outlive the observer. */
Observer tracer_begin(Tracer *tracer, const Launch *launch);

#endif
