/* Events. Every function here needs the lock. */
#ifndef RUNTIME_QUEUE_EVENTS_H
#define RUNTIME_QUEUE_EVENTS_H

#include "runtime/queue/queue.h"

#include <uthash.h>

typedef struct Event {
    uintptr_t handle;
    unsigned flags;
    Mark *mark; /* its latest recording, or null */
    bool polled;
    struct Capture *capture; /* of runtime/libraries */
    UT_hash_handle hh;
} Event;

cudaError_t event_find(cudaEvent_t handle, Event **event);

static inline cudaEvent_t event_handle(const Event *event) {
    return (cudaEvent_t)event->handle;
}

Event *event_create(unsigned flags);
void event_destroy(Event *event);
cudaError_t event_record(Event *event, Stream *stream);
cudaError_t event_wait(Event *event, Stream *stream);

/* Whether the program may ask for a time, so that kernels need a duration. */
bool events_are_timing(void);

void events_reset(void);

#endif
