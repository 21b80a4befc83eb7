/* Events. */
#ifndef RUNTIME_QUEUE_EVENTS_H
#define RUNTIME_QUEUE_EVENTS_H

#include "runtime/queue/queue.h"

#include <uthash.h>

typedef struct StreamEvent {
    Context *context;
    uintptr_t handle;
    unsigned flags;
    EventMark *mark; /* its latest recording, or null */
    bool polled;
    CapturePoint *capture; /* null unless that was in a capture */
    UT_hash_handle hh;
} StreamEvent;

cudaError_t event_find(Context *context, cudaEvent_t handle, StreamEvent **event);

static inline cudaEvent_t event_handle(const StreamEvent *event) {
    return (cudaEvent_t)event->handle;
}

StreamEvent *event_create(Context *context, unsigned flags);
void event_destroy(StreamEvent *event);
void event_record(StreamEvent *event, Stream *stream);
void event_wait(StreamEvent *event, Stream *stream);

/* The host waits for the latest recording, or asks about it. */
cudaError_t event_synchronize(StreamEvent *event);
cudaError_t event_poll(StreamEvent *event);
cudaError_t event_time_since(StreamEvent *event, StreamEvent *start, float *milliseconds);

/* Whether the program may ask for a time, so that kernels need a duration. */
bool events_are_timing(Context *context);

void events_start(Context *context);
void events_end(Context *context);
void events_reset(Context *context);

#endif
