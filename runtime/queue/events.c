#include "runtime/queue/events.h"

#include "runtime/libraries/graphs/capture.h"
#include "runtime/queue/timeline.h"

#define FIRST_HANDLE ((uintptr_t)0xe700000000)

/* One recording. Tasks that wait for it keep it when the event is recorded again. */
struct Mark {
    TaskOrder order;
    uint64_t task;
    double time;
    unsigned holders;
};

static Event *events;
static uint64_t created;
static bool timing;

static Mark *hold(Mark *mark) {
    mark->holders++;
    return mark;
}

static void release(Mark *mark) {
    if (mark && --mark->holders == 0) {
        free(mark->order.items);
        free(mark);
    }
}

Event *event_create(unsigned flags) {
    Event *event = allocate(1, sizeof *event);
    event->handle = FIRST_HANDLE + ++created;
    event->flags = flags;
    HASH_ADD(hh, events, handle, sizeof event->handle, event);
    return event;
}

void event_destroy(Event *event) {
    HASH_DEL(events, event);
    capture_forget(event);
    release(event->mark);
    free(event);
}

void events_reset(void) {
    while (events)
        event_destroy(events);
}

cudaError_t event_find(cudaEvent_t handle, Event **event) {
    uintptr_t key = (uintptr_t)handle;
    HASH_FIND(hh, events, &key, sizeof key, *event);
    REQUIRE(*event, cudaErrorInvalidResourceHandle, "the event %s",
            key - FIRST_HANDLE <= created ? "has been destroyed" : "was never created");
    return cudaSuccess;
}

bool events_are_timing(void) {
    return timing;
}

static void reach_mark(Task *task) {
    timeline_event(task);
    task->work.mark->time = task->time;
    release(task->work.mark);
}

cudaError_t event_record(Event *event, Stream *stream) {
    capture_forget(event);
    release(event->mark);
    Mark *mark = event->mark = hold(allocate(1, sizeof *mark));
    event->polled = false;
    timing |= !(event->flags & cudaEventDisableTiming);
    queue_submit(stream, &(Work){.kind = WORK_RECORD, .run = reach_mark, .mark = hold(mark)});
    order_join(&mark->order, &stream->order);
    mark->task = queue_issued();
    return cudaSuccess;
}

static void pass_mark(Task *task) {
    timeline_not_before(task, task->work.mark->time);
    release(task->work.mark);
}

cudaError_t event_wait(Event *event, Stream *stream) {
    if (!event->mark)
        return cudaSuccess;
    order_join(&stream->order, &event->mark->order);
    return queue_submit(stream,
                        &(Work){.kind = WORK_WAIT, .run = pass_mark, .mark = hold(event->mark)});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    API_CALL;
    NEED(event);
    KNOWN_FLAGS(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    VALID(!(flags & cudaEventInterprocess) || flags & cudaEventDisableTiming,
          "cudaEventInterprocess needs cudaEventDisableTiming");
    *event = event_handle(event_create(flags));
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    API_QUERY;
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

/* Opens a function of the API whose argument `event` names the Event `found`. */
#define EVENT_CALL                                                                                 \
    API_CALL;                                                                                      \
    Event *found = NULL;                                                                           \
    TRY(event_find(event, &found))

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    EVENT_CALL;
    event_destroy(found);
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
    EVENT_CALL;
    KNOWN_FLAGS(flags, cudaEventRecordExternal);
    Stream *in = NULL;
    TRY(stream_find(stream, &in));
    REQUIRE(!flags || in->capture, cudaErrorIllegalState, "only a capture has external events");
    if (capture_concerns(in))
        return capture_record(found, in, flags);
    return event_record(found, in);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    API_QUERY;
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    EVENT_CALL;
    KNOWN_FLAGS(flags, cudaEventWaitExternal);
    Stream *waiter = NULL;
    TRY(stream_find(stream, &waiter));
    REQUIRE(!flags || waiter->capture, cudaErrorIllegalState, "only a capture has external events");
    if (capture_concerns(waiter) || found->capture)
        return capture_wait(found, waiter, flags);
    return event_wait(found, waiter);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    EVENT_CALL;
    TRY(capture_refuse_event(found));
    return found->mark ? queue_wait_for(&found->mark->order) : cudaSuccess;
}

static cudaError_t poll_event(Event *event) {
    if (!event->mark)
        return cudaSuccess;
    Mark *mark = hold(event->mark);
    cudaError_t status = queue_poll(&mark->order, &event->polled);
    release(mark);
    return status;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    EVENT_CALL;
    TRY(capture_refuse_event(found));
    return poll_event(found);
}

/* With no work before it, a GPU reaches an event sooner than the host can ask. */
static cudaError_t time_of(cudaEvent_t handle, const char *which, Mark *reached) {
    Event *event = NULL;
    TRY(event_find(handle, &event));
    TRY(capture_check_event(event));
    REQUIRE(!(event->flags & cudaEventDisableTiming), cudaErrorInvalidResourceHandle,
            "the %s event was created with cudaEventDisableTiming", which);
    REQUIRE(event->mark, cudaErrorInvalidResourceHandle, "the %s event was never recorded", which);
    event->polled |= !queue_has_work_within(&event->mark->order);
    cudaError_t status = poll_event(event);
    REQUIRE(status != cudaErrorNotReady, cudaErrorNotReady,
            "the %s event has not happened yet; call cudaEventSynchronize on it first", which);
    *reached = *event->mark;
    return status;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    API_CALL;
    NEED(milliseconds);
    Mark from = {0}, to = {0};
    TRY(time_of(end, "second", &to));
    TRY(time_of(start, "first", &from));
    *milliseconds = (float)((to.time - from.time) * 1e-6);
    if (to.task == from.task + 1 && runtime.options.profile)
        record_append(
            runtime.record, "notes",
            json_text("The program times a stretch with no work for the device. The host's "
                      "computing takes no modelled time; time it with the host's clock."));
    timeline_was_read();
    return cudaSuccess;
}
