/*
 * While a stream captures, what is issued to it becomes a node of a graph and does not run. These
 * are the points at which the rest of the runtime gives way to that.
 */
#ifndef RUNTIME_GRAPHS_CAPTURE_H
#define RUNTIME_GRAPHS_CAPTURE_H

#include "runtime/graphs/graph.h"

void captures_start(Context *context);
void captures_end(Context *context);
void captures_reset(Context *context);

/* As cudaThreadExchangeStreamCaptureMode set it. */
extern _Thread_local cudaStreamCaptureMode thread_capture_mode;

cudaError_t capture_begin(Stream *stream, cudaStreamCaptureMode mode);
cudaError_t capture_end(Stream *stream, Graph **graph); /* with null, the graph is dropped */

typedef struct CaptureInfo {
    cudaStreamCaptureStatus status;
    uint64_t id;
    Graph *graph;
} CaptureInfo;

cudaError_t capture_describe(const Stream *stream, CaptureInfo *info);

/* Queues the work or captures it, and takes it over even if that fails. */
cudaError_t capture_or_submit(Stream *stream, Work *work);

/* Whether a capture takes, or forbids, what is issued to the stream. */
bool capture_concerns(const Stream *stream);

cudaError_t capture_record(StreamEvent *event, Stream *stream, bool external);
cudaError_t capture_wait(StreamEvent *event, Stream *stream, bool external);

/* Fails if a capture keeps the stream from taking any work. */
cudaError_t capture_admit(const Stream *stream);

/* A launch into the stream has failed, so its capture would be incomplete. */
void capture_spoil(const Stream *stream);

/* Fails if the event was last recorded in a capture, where it only orders the nodes. */
cudaError_t capture_check_event(const StreamEvent *event);

/* The stream is destroyed. If a capture began in it, that ends. */
void capture_leave(Stream *stream);

/* Ends the run if the stream is capturing: a graph cannot allocate or free. */
void capture_exclude_memory(const Stream *stream);

/* Each of these fails, and spoils the capture, if one forbids the current call. */
cudaError_t capture_refuse_in(const Stream *stream);
cudaError_t capture_refuse_any(Context *context);
cudaError_t capture_refuse_event(const StreamEvent *event);
cudaError_t capture_refuse_unsafe(Context *context); /* allocating, freeing, and any wait */

#endif
