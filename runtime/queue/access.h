/* The host's own part in memory that it shares with the device. */
#ifndef RUNTIME_QUEUE_ACCESS_H
#define RUNTIME_QUEUE_ACCESS_H

#include "sim/memory/memory.h"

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

#endif
