/*
 * Streams, and the tasks that are queued in them.
 *
 * A task runs only when the host waits or polls for it, on the thread that waits, so a missing wait
 * shows every time. With seed 0 the tasks run in the order of issue, and with any other seed in a
 * random order that the streams allow. Every function here needs the lock.
 */
#ifndef RUNTIME_QUEUE_QUEUE_H
#define RUNTIME_QUEUE_QUEUE_H

#include "runtime/queue/order.h"
#include "runtime/queue/work.h"

typedef struct Stream {
    uint64_t id; /* 0 for the legacy default stream, then in order of creation */
    size_t slot;
    unsigned flags;
    int priority;
    struct cudaAccessPolicyWindow window;
    enum cudaSynchronizationPolicy policy;
    bool per_thread; /* it is the default stream of one thread */
    bool destroyed;
    bool polled;             /* since its latest task was issued */
    Allocation *workspace;   /* of its cooperative launches */
    struct Capture *capture; /* of runtime/libraries */

    Task *first, *last; /* unfinished */
    TaskOrder order;    /* what its latest task comes after, itself included */
    double idle_from;   /* on the timeline: when its last finished task ended */
} Stream;

struct Task {
    Work work;
    Stream *stream;
    uint64_t number;
    TaskOrder after;
    size_t record_index; /* of a kernel */
    bool running;
    bool awaited;   /* a host thread is waiting for it */
    bool contended; /* it may race, so it must say what it touches */
    double time;    /* on the timeline: the earliest that its next step can start */
    Task *next;
};

/* Also takes 0, cudaStreamLegacy and cudaStreamPerThread. */
cudaError_t stream_find(cudaStream_t handle, Stream **stream);
cudaStream_t stream_handle(const Stream *stream);
Stream *stream_create(unsigned flags, int priority);
void stream_destroy(Stream *stream); /* its tasks still run */

/* Both take the work over, even if they fail. */
cudaError_t queue_submit(Stream *stream, Work *work);
cudaError_t queue_submit_to(cudaStream_t handle, Work *work);

/* Each of these blocks the host, prints what kernels have printed, and returns the sticky error. */
cudaError_t queue_wait_for(const TaskOrder *order);
cudaError_t queue_wait_for_stream(Stream *stream);
cudaError_t queue_wait_for_device(void);

/* Waits as they do, but leaves the text held back. */
cudaError_t queue_complete(const TaskOrder *order);

/* The first poll of unfinished work finds it not ready, as on a GPU. The next lets it run. */
cudaError_t queue_poll(const TaskOrder *order, bool *polled);

/* Whether any unfinished task that the order covers takes time. */
bool queue_has_work_within(const TaskOrder *order);

/* Adds what the stream's next task would come after. */
void queue_order_of(const Stream *stream, TaskOrder *order);

/* These run tasks without the host learning of it: races and missing waits still show. */
void queue_run(const TaskOrder *order);
void queue_run_all(void);

/* Likewise for a host that spins, but returns early if a kernel is waiting for the host. */
void queue_let_run(void);

/* The host has seen a sign from the device, and is taken to know of all that has finished. */
void queue_observe_finished(void);

/* Waits until no kernel is running on another thread. */
void queue_pause(void);

/* What the host comes after. Its threads count as one, since they synchronise out of our sight. */
const TaskOrder *queue_host_order(void);
uint64_t queue_issued(void);
bool queue_is_settled(void); /* the host has waited for everything */

/* For Launch.host_may_write. It takes the lock itself. */
bool queue_host_may_write(void *unused);

/* At exit: runs what is pending. */
void queue_finish(void);

/* For cudaDeviceReset, once the device is idle. */
void queue_reset(void);

#endif
