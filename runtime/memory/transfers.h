/* Copies and fills as queued work. Their builders are declared in runtime/queue/work.h. */
#ifndef RUNTIME_MEMORY_TRANSFERS_H
#define RUNTIME_MEMORY_TRANSFERS_H

#include "runtime/queue/queue.h"

/* A running task that is no kernel touches these bytes: checks for races, and moves pages. */
void task_touch(Task *task, Allocation *allocation, uint64_t offset, uint64_t size, bool writes);

static inline Pitched flat(const void *pointer) {
    return (Pitched){.address = (uintptr_t)pointer};
}

#endif
