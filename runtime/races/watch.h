/*
 * The host's loads and stores in memory that it shares with the device. cusim-cc makes the program
 * report those within a range of addresses, which is empty unless one of them could matter.
 */
#ifndef RUNTIME_RACES_WATCH_H
#define RUNTIME_RACES_WATCH_H

#include "runtime/races/hazards.h"

void watch_start(Context *context);
void watch_end(Context *context);

/* For any allocation, and as often as is convenient. Only those that the host can reach count. */
void watch_add(Context *context, Allocation *allocation);
void watch_remove(Context *context, Allocation *allocation);

/* Call it whenever tasks come or go, the host waits, or managed pages move. */
void watch_refresh(void);

/* Whether the host has touched shared memory since it issued that task, which is unfinished. */
bool watch_saw_host_since(Context *context, uint64_t task);

/* Visits those writes, or those reads, that fall within the span. */
void watch_each_since(Context *context, uint64_t task, Allocation *allocation, const Span *span,
                      bool writes, void (*visit)(void *argument, const HostAccess *access),
                      void *argument);

#endif
