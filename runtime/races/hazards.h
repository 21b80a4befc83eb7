/*
 * Races between streams, and between a stream and the host. They are judged by the order that the
 * program asked for, whatever order the tasks happened to run in.
 */
#ifndef RUNTIME_RACES_HAZARDS_H
#define RUNTIME_RACES_HAZARDS_H

#include "runtime/queue/queue.h"

typedef enum Touch { TOUCH_READ, TOUCH_WRITE, TOUCH_ATOMIC, TOUCHES } Touch;

/* A contended task says what it has touched, in sorted disjoint spans, and then that it is done. */
void hazards_touch(const Task *task, Allocation *allocation, const Span *spans, size_t count,
                   Touch touch);
void hazards_kernel(const Task *task, const GpuOutcome *outcome);
void hazards_conclude(void);

/* A load or store of the host's. One that synchronises is volatile or atomic, and never races. */
typedef struct HostAccess {
    Allocation *allocation;
    uint64_t offset, size;
    bool writes, synchronises;
    const void *site;
} HostAccess;

typedef struct Interval {
    uint64_t offset, end;
} Interval;

static inline void interval_narrow(Interval *interval, uint64_t offset, uint64_t end) {
    interval->offset = offset > interval->offset ? offset : interval->offset;
    interval->end = end < interval->end ? end : interval->end;
}

/* Checks it against finished tasks, and narrows `alike` to where a repeat would show nothing new.
 */
void hazards_host(const HostAccess *access, Interval *alike);

/* For when the host has waited for everything, so that no earlier task can race any more. */
void hazards_forget_all(void);

#endif
