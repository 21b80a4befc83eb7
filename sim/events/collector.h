/* A thread that applies the events in a hub to a record as they come, and answers questions. */
#ifndef SIM_EVENTS_COLLECTOR_H
#define SIM_EVENTS_COLLECTOR_H

#include "sim/events/hub.h"
#include "sim/record/record.h"

typedef struct Collector Collector;

/* The record is the collector's until it is stopped. The hub outlives it. */
Collector *collector_start(Hub *hub, Record *record);

bool collector_is_this_thread(const Collector *collector);

/* Closes the hub, and takes in what is left there. The caller may then free() the collector. */
void collector_stop(Collector *collector);

#endif
