/*
 * While a stream captures, what is issued to it becomes a node of a graph and does not run. These
 * are the points at which the rest of the runtime gives way to that. All need the lock.
 */
#ifndef RUNTIME_LIBRARIES_GRAPHS_CAPTURE_H
#define RUNTIME_LIBRARIES_GRAPHS_CAPTURE_H

#include "runtime/queue/events.h"

/* Whether what is issued to the stream must go to one of the next three functions instead. */
bool capture_concerns(const Stream *stream);

cudaError_t capture_work(Stream *stream, Work *work); /* takes the work over */
cudaError_t capture_record(Event *event, Stream *stream, bool external);
cudaError_t capture_wait(Event *event, Stream *stream, bool external);

/* Fails if a capture keeps the stream from taking any work. */
cudaError_t capture_admit(const Stream *stream);

/* A launch into the stream has failed, so its capture would be incomplete. */
void capture_spoil(const Stream *stream);

/* Fails if the event was last recorded in a capture, where it only orders the nodes. */
cudaError_t capture_check_event(const Event *event);

/* The event is recorded outside any capture, or destroyed. */
void capture_forget(Event *event);

/* The stream is destroyed. If a capture began in it, that ends. */
void capture_leave(Stream *stream);

/* Ends the run if the stream is capturing: a graph cannot allocate or free. */
void capture_exclude_memory(const Stream *stream);

/* Each of these fails, and spoils the capture, if one forbids the current call. */
cudaError_t capture_refuse_in(const Stream *stream); /* null for the whole device */
cudaError_t capture_refuse_event(const Event *event);
cudaError_t capture_refuse_unsafe(void); /* allocating, freeing, and waiting for anything */

/* For cudaDeviceReset, before it destroys streams and events. */
void graphs_reset(void);

#endif
