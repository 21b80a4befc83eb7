#include "runtime/queue/streams.h"

#include "runtime/libraries/graphs/capture.h"
#include "runtime/queue/timeline.h"

/* A handle is a number, so that a stale one is refused instead of followed. */
#define FIRST_HANDLE ((uintptr_t)0x5700000000)

/* What CUDA answers for a stream that has been given none. */
#define NO_POLICY ((enum cudaSynchronizationPolicy) - 1)

enum {
    /* Past this many, a slot is reused even if that orders two streams that need not be. */
    ROOMY_SLOTS = 256,
    GREATEST_PRIORITY = -5,
};

static Streams streams;
static uint64_t created;
static bool default_is_per_thread;
_Thread_local bool stream_zero_is_own;
static pthread_key_t own_stream; /* the handle of what cudaStreamPerThread stands for */

static void end_own_stream(void *handle);

const Streams *all_streams(void) {
    if (!streams.count) {
        PUSH(streams, allocate(1, sizeof(Stream)));
        pthread_key_create(&own_stream, end_own_stream);
    }
    return &streams;
}

static Stream *vacant_stream(void) {
    EACH(entry, *all_streams()) {
        Stream *stream = *entry;
        if (stream->destroyed &&
            (streams.count >= ROOMY_SLOTS || order_covers(queue_host_order(), &stream->order)))
            return stream;
    }
    Stream *stream = allocate(1, sizeof *stream);
    stream->slot = streams.count;
    PUSH(streams, stream);
    return stream;
}

Stream *stream_create(unsigned flags, int priority) {
    Stream *stream = vacant_stream();
    *stream = (Stream){.id = ++created,
                       .slot = stream->slot,
                       .flags = flags,
                       .priority = priority,
                       .policy = NO_POLICY,
                       .first = stream->first,
                       .last = stream->last,
                       .order = stream->order};
    return stream;
}

void stream_destroy(Stream *stream) {
    stream->destroyed = true;
}

cudaStream_t stream_handle(const Stream *stream) {
    return stream->id ? (cudaStream_t)(FIRST_HANDLE + stream->id) : cudaStreamLegacy;
}

static Stream *live_stream(cudaStream_t handle) {
    EACH(stream, *all_streams())
        if (!(*stream)->destroyed && stream_handle(*stream) == handle)
            return *stream;
    return NULL;
}

/* It ends with its thread, and its tasks still run. */
static void end_own_stream(void *handle) {
    API_ENTER("the end of a thread", NULL);
    Stream *stream = live_stream(handle);
    if (stream) {
        capture_leave(stream);
        stream_destroy(stream);
    }
}

static cudaStream_t own_handle(void) {
    all_streams();
    if (!live_stream(pthread_getspecific(own_stream))) {
        Stream *stream = stream_create(cudaStreamDefault, 0);
        stream->per_thread = true;
        pthread_setspecific(own_stream, stream_handle(stream));
    }
    return pthread_getspecific(own_stream);
}

cudaError_t stream_find(cudaStream_t handle, Stream **stream) {
    if (!handle)
        handle =
            stream_zero_is_own || default_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamPerThread)
        handle = own_handle();
    *stream = live_stream(handle);
    REQUIRE(*stream, cudaErrorInvalidResourceHandle, "the stream %s",
            (uintptr_t)handle - FIRST_HANDLE <= created ? "has been destroyed"
                                                        : "was never created");
    return cudaSuccess;
}

/* Programs that cusim 0.1 compiled choose for all their files at once. */
CUSIM_API void __cusim_default_stream_per_thread(void) {
    default_is_per_thread = true;
}

static int clamp_priority(int priority) {
    return priority > 0 ? 0 : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY : priority;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    API_CALL;
    if (least)
        *least = 0;
    if (greatest)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    API_CALL;
    NEED(stream);
    KNOWN_FLAGS(flags, cudaStreamNonBlocking);
    *stream = stream_handle(stream_create(flags, clamp_priority(priority)));
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    API_QUERY;
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    API_QUERY;
    return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

/* Opens a function of the API whose argument `stream` names the Stream `found`. */
#define STREAM_CALL                                                                                \
    API_CALL;                                                                                      \
    Stream *found = NULL;                                                                          \
    TRY(stream_find(stream, &found))

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    STREAM_CALL;
    REQUIRE((uintptr_t)stream > FIRST_HANDLE, cudaErrorInvalidResourceHandle,
            "a default stream cannot be destroyed");
    capture_leave(found);
    stream_destroy(found);
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    NEED(flags);
    *flags = found->flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    STREAM_CALL;
    NEED(priority);
    *priority = found->priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    NEED(id);
    *id = found->id;
    return cudaSuccess;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    NEED(device);
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value) {
    STREAM_CALL;
    NEED(value);
    if (attribute == cudaStreamAttributeAccessPolicyWindow)
        value->accessPolicyWindow = found->window;
    else if (attribute == cudaStreamAttributeSynchronizationPolicy)
        value->syncPolicy = found->policy;
    else if (attribute == cudaStreamAttributePriority)
        value->priority = found->priority;
    else
        return refuse(cudaErrorInvalidValue, "a stream has no attribute %d", attribute);
    return cudaSuccess;
}

cudaError_t check_access_window(const struct cudaAccessPolicyWindow *window) {
    VALID(window->hitRatio >= 0 && window->hitRatio <= 1, "a hit ratio is from 0 to 1");
    VALID(window->num_bytes <= MAX_WINDOW_BYTES, "a window has at most %d bytes", MAX_WINDOW_BYTES);
    VALID(window->missProp != cudaAccessPropertyPersisting, "what misses cannot persist");
    return cudaSuccess;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
    STREAM_CALL;
    NEED(value);
    switch (attribute) {
    case cudaStreamAttributeAccessPolicyWindow:
        TRY(check_access_window(&value->accessPolicyWindow));
        found->window = value->accessPolicyWindow;
        return cudaSuccess;
    case cudaStreamAttributeSynchronizationPolicy:
        VALID(value->syncPolicy >= cudaSyncPolicyAuto &&
                  value->syncPolicy <= cudaSyncPolicyBlockingSync,
              "%d is no cudaSynchronizationPolicy", value->syncPolicy);
        found->policy = value->syncPolicy;
        return cudaSuccess;
    case cudaStreamAttributePriority:
        found->priority = clamp_priority(value->priority);
        return cudaSuccess;
    default:
        return refuse(cudaErrorInvalidValue, "a stream has no attribute %d", attribute);
    }
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    TRY(capture_refuse_unsafe());
    return queue_wait_for_stream(found);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    TRY(capture_refuse_unsafe());
    TaskOrder order = {0};
    queue_order_of(found, &order);
    cudaError_t status = queue_poll(&order, &found->polled);
    free(order.items);
    return status;
}

/* The function runs without the lock, as if on a thread that is outside the API. */
static void run_host_function(Task *task) {
    const Work *work = &task->work;
    cudaError_t status = runtime.sticky;
    if (status && !work->host.callback)
        return;
    timeline_host_function(task);
    Call outer = current_call;
    current_call = (Call){.in_callback = true};
    pthread_mutex_unlock(&runtime.lock);
    if (work->host.callback)
        work->host.callback(work->host.stream, status, work->host.argument);
    else
        work->host.function(work->host.argument);
    pthread_mutex_lock(&runtime.lock);
    current_call = outer;
}

static Work host_work(void *argument) {
    return (Work){.kind = WORK_HOST,
                  .name = current_call.name,
                  .site = call_site(),
                  .run = run_host_function,
                  .host.argument = argument};
}

cudaError_t work_host(Work *work, cudaHostFn_t function, void *argument) {
    NEED(function);
    *work = host_work(argument);
    work->host.function = function;
    return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    STREAM_CALL;
    Work work;
    TRY(work_host(&work, function, data));
    return queue_submit(found, &work);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    STREAM_CALL;
    TRY(capture_refuse_in(found));
    NEED(callback);
    KNOWN_FLAGS(flags, 0);
    Work work = host_work(data);
    work.host.callback = callback;
    work.host.stream = stream;
    return queue_submit(found, &work);
}
