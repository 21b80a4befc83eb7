/* The table of streams, for the queue's own use. */
#ifndef RUNTIME_QUEUE_STREAMS_H
#define RUNTIME_QUEUE_STREAMS_H

#include "runtime/queue/queue.h"

/* By slot, the legacy stream first. A destroyed stream stays until its slot is used again. */
typedef VECTOR(Stream *) Streams;
const Streams *all_streams(void);

/* Whether, in the current call, stream 0 is the calling thread's own. */
extern _Thread_local bool stream_zero_is_own;

enum { MAX_WINDOW_BYTES = 128 << 20 };

cudaError_t check_access_window(const struct cudaAccessPolicyWindow *window);

/* Whether tasks in the two wait for each other, because one is the legacy default stream. */
static inline bool streams_take_turns(const Stream *a, const Stream *b) {
    return (a->id == 0 || b->id == 0) && !((a->flags | b->flags) & cudaStreamNonBlocking);
}

#endif
