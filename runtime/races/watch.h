/*
 * The host's loads and stores in memory that it shares with the device. cusim-cc makes the program
 * report those within a range of addresses, which is empty unless one of them could matter.
 */
#ifndef RUNTIME_RACES_WATCH_H
#define RUNTIME_RACES_WATCH_H

#include "runtime/races/hazards.h"

/* For each allocation that the host can reach. */
void watch_add(Allocation *allocation);
void watch_remove(Allocation *allocation);
bool watch_has_shared_memory(void);

/* Call it whenever tasks come or go, the host waits, or managed pages move. */
void watch_refresh(void);

/* Whether the host has touched shared memory since it issued that task, which is unfinished. */
bool watch_saw_host_since(uint64_t task);

/* Visits those writes, or those reads, that fall within the span. */
void watch_each_since(uint64_t task, Allocation *allocation, const Span *span, bool writes,
                      void (*visit)(void *context, const HostAccess *access), void *context);

#endif
