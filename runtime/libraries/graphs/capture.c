#include "runtime/libraries/graphs/capture.h"

#include "runtime/libraries/graphs/graph.h"
#include "runtime/queue/streams.h"

/* From cudaStreamBeginCapture to cudaStreamEndCapture. Other streams join it through events. */
typedef struct Session {
    uint64_t id;
    Graph *graph;
    Stream *origin;
    cudaStreamCaptureMode mode;
    pthread_t thread;
    bool spoiled;
} Session;

/* A point in a session: where a stream has got to, or where an event was recorded. */
typedef struct Capture {
    uint64_t session;
    Nodes last;
} Capture;

static VECTOR(Session) sessions;
static uint64_t sessions_begun;
static _Thread_local cudaStreamCaptureMode thread_mode;

/* Null if it has ended. */
static Session *session_of(const Capture *capture) {
    EACH(session, sessions)
        if (capture && session->id == capture->session)
            return session;
    return NULL;
}

static void release(Capture **capture) {
    if (*capture)
        free((void *)(*capture)->last.items);
    free(*capture);
    *capture = NULL;
}

/* Makes the point come after another, too. */
static void join(Capture **capture, const Capture *other) {
    if (!*capture)
        *capture = allocate(1, sizeof **capture);
    (*capture)->session = other->session;
    EACH(node, other->last)
        nodes_add_once(&(*capture)->last, *node);
}

static Graph *end_session(Session *session) {
    Graph *graph = session->graph;
    EACH(member, *all_streams())
        if (session_of((*member)->capture) == session)
            release(&(*member)->capture);
    *session = sessions.items[--sessions.count];
    graph->capturing = false;
    return graph;
}

static cudaError_t spoil(Session *session, cudaError_t code, const char *reason) {
    if (session)
        session->spoiled = true;
    return refuse(code, "%s", reason);
}

/* The legacy stream waits for all blocking streams, and one that is capturing has nothing to wait
 * for. */
static Session *blocking_session(const Stream *stream) {
    if (stream->id || !sessions.count)
        return NULL;
    EACH(other, *all_streams())
        if ((*other)->capture && streams_take_turns(*other, stream))
            return session_of((*other)->capture);
    return NULL;
}

bool capture_concerns(const Stream *stream) {
    return stream->capture || blocking_session(stream);
}

static cudaError_t check_issue(const Stream *stream) {
    if (!stream->capture)
        return spoil(blocking_session(stream), cudaErrorStreamCaptureImplicit,
                     "it uses the default stream while another stream is being captured");
    REQUIRE(!session_of(stream->capture)->spoiled, cudaErrorStreamCaptureInvalidated,
            "an earlier error has spoiled the capture");
    return cudaSuccess;
}

cudaError_t capture_admit(const Stream *stream) {
    return capture_concerns(stream) ? check_issue(stream) : cudaSuccess;
}

void capture_spoil(const Stream *stream) {
    if (stream->capture)
        session_of(stream->capture)->spoiled = true;
}

static cudaError_t add_node(Stream *stream, Action action) {
    Nodes *last = &stream->capture->last;
    Node *node = graph_add(session_of(stream->capture)->graph, last->items, last->count, action);
    node->captured = true;
    last->count = 0;
    PUSH(*last, node);
    return cudaSuccess;
}

void capture_exclude_memory(const Stream *stream) {
    if (stream->capture)
        cannot_run(
            "graphs that allocate or free memory are not supported; do so outside the capture");
}

cudaError_t capture_work(Stream *stream, Work *work) {
    static const cudaGraphNodeType types[] = {
        [WORK_KERNEL] = cudaGraphNodeTypeKernel,  [WORK_COPY] = cudaGraphNodeTypeMemcpy,
        [WORK_FILL] = cudaGraphNodeTypeMemset,    [WORK_HOST] = cudaGraphNodeTypeHost,
        [WORK_LIBRARY] = cudaGraphNodeTypeKernel, [WORK_PREFETCH] = cudaGraphNodeTypeEmpty};
    cudaError_t status = check_issue(stream);
    if (status != cudaSuccess) {
        work_free(work);
        return status;
    }
    if (work->kind >= COUNT_OF(types))
        capture_exclude_memory(stream);
    return add_node(stream, (Action){.type = types[work->kind], .work = *work});
}

void capture_forget(Event *event) {
    release(&event->capture);
}

void capture_leave(Stream *stream) {
    Session *session = session_of(stream->capture);
    if (session && session->origin == stream)
        graph_destroy(end_session(session));
    release(&stream->capture);
}

cudaError_t capture_record(Event *event, Stream *stream, bool external) {
    TRY(check_issue(stream));
    if (external)
        return add_node(stream,
                        (Action){cudaGraphNodeTypeEventRecord, .event = event_handle(event)});
    capture_forget(event);
    join(&event->capture, stream->capture);
    return cudaSuccess;
}

cudaError_t capture_wait(Event *event, Stream *stream, bool external) {
    Session *own = session_of(stream->capture), *theirs = session_of(event->capture);
    TRY(capture_admit(stream));
    if (external)
        return add_node(stream, (Action){cudaGraphNodeTypeWaitEvent, .event = event_handle(event)});
    if (!theirs && event->capture)
        return spoil(own, cudaErrorInvalidValue,
                     "the event was last recorded in a capture that has ended");
    if (!theirs && !event->mark)
        return cudaSuccess;
    if (!theirs)
        return spoil(own, cudaErrorStreamCaptureIsolation,
                     "the event was recorded outside the capture");
    if (!stream->id)
        return spoil(theirs, cudaErrorStreamCaptureImplicit,
                     "the default stream cannot join a capture");
    if (own && own != theirs)
        return spoil(own, cudaErrorStreamCaptureMerge, "the event belongs to another capture");
    join(&stream->capture, event->capture);
    return cudaSuccess;
}

cudaError_t capture_refuse_in(const Stream *stream) {
    if (!stream && sessions.count)
        return spoil(sessions.items, cudaErrorStreamCaptureUnsupported,
                     "a stream is being captured");
    if (!stream || !capture_concerns(stream))
        return cudaSuccess;
    if (!stream->capture)
        return check_issue(stream);
    return spoil(session_of(stream->capture), cudaErrorStreamCaptureUnsupported,
                 "the stream is being captured, and this call cannot be part of a graph");
}

cudaError_t capture_check_event(const Event *event) {
    REQUIRE(!event->capture,
            session_of(event->capture) ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
            "the event was last recorded in a capture, where it only orders the nodes");
    return cudaSuccess;
}

cudaError_t capture_refuse_event(const Event *event) {
    Session *session = session_of(event->capture);
    if (session)
        session->spoiled = true;
    TRY(capture_check_event(event));
    return capture_refuse_unsafe();
}

cudaError_t capture_refuse_unsafe(void) {
    EACH(session, sessions) {
        bool own = pthread_equal(session->thread, pthread_self());
        if (own ? session->mode != cudaStreamCaptureModeRelaxed &&
                      thread_mode != cudaStreamCaptureModeRelaxed
                : session->mode == cudaStreamCaptureModeGlobal &&
                      thread_mode == cudaStreamCaptureModeGlobal)
            return spoil(session, cudaErrorStreamCaptureUnsupported,
                         "a stream is being captured, and this call cannot be part of a graph");
    }
    return cudaSuccess;
}

/* Opens a function of the API whose argument `stream` names the Stream `found`. */
#define CAPTURE_CALL                                                                               \
    API_CALL;                                                                                      \
    Stream *found = NULL;                                                                          \
    TRY(stream_find(stream, &found));                                                              \
    Session *session = session_of(found->capture)

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    CAPTURE_CALL;
    VALID(mode <= cudaStreamCaptureModeRelaxed, "there is no mode %d", mode);
    REQUIRE(found->id, cudaErrorStreamCaptureUnsupported,
            "the default stream cannot be captured; create one");
    REQUIRE(!session, cudaErrorIllegalState, "the stream is being captured already");
    Graph *graph = graph_create();
    graph->capturing = true;
    PUSH(sessions, (Session){++sessions_begun, graph, found, mode, pthread_self(), false});
    join(&found->capture, &(Capture){.session = sessions_begun});
    return cudaSuccess;
}

/* Whether every node that nothing waits for is where the first stream has got to. */
static bool is_joined(const Session *session) {
    Nodes ends = graph_ends(session->graph);
    bool joined = true;
    EACH(end, ends)
        joined &= !(*end)->captured || nodes_contain(&session->origin->capture->last, *end);
    free((void *)ends.items);
    return joined;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    CAPTURE_CALL;
    if (graph)
        *graph = NULL;
    REQUIRE(session, cudaErrorIllegalState, "the stream is not being captured");
    if (session->origin != found)
        return spoil(session, cudaErrorStreamCaptureUnmatched,
                     "the capture began in another stream");

    bool spoiled = session->spoiled, joined = is_joined(session);
    bool may_end = session->mode == cudaStreamCaptureModeRelaxed ||
                   pthread_equal(session->thread, pthread_self());
    Graph *captured = end_session(session);
    if (graph && may_end && !spoiled && joined)
        *graph = captured;
    else
        graph_destroy(captured);
    REQUIRE(may_end, cudaErrorStreamCaptureWrongThread, "the capture began in another thread");
    REQUIRE(!spoiled, cudaErrorStreamCaptureInvalidated,
            "an earlier error has spoiled the capture");
    REQUIRE(joined, cudaErrorStreamCaptureUnjoined,
            "the stream does not wait for all that other streams added to the capture");
    return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                                     size_t *last_count) {
    CAPTURE_CALL;
    NEED(status);
    REQUIRE(!blocking_session(found), cudaErrorStreamCaptureImplicit,
            "it asks about the default stream while another stream is being captured");
    *status = !session           ? cudaStreamCaptureStatusNone
              : session->spoiled ? cudaStreamCaptureStatusInvalidated
                                 : cudaStreamCaptureStatusActive;
    if (session && id)
        *id = session->id;
    if (session && graph)
        *graph = session->graph;
    if (session && last)
        *last = found->capture->last.items;
    if (session && edges)
        *edges = NULL;
    if (session && last_count)
        *last_count = found->capture->last.count;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    API_QUERY;
    return cudaStreamGetCaptureInfo(stream, status, NULL, NULL, NULL, NULL, NULL);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    API_CALL;
    NEED(mode);
    cudaStreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return cudaSuccess;
}
