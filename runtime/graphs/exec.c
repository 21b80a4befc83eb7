#include "runtime/graphs/exec.h"

#include "runtime/queue/timeline.h"

/* Branches beyond these share a lane, and so get an order that the graph does not give them. */
enum { MAX_LANES = 64 };

static bool is_ready(const GraphNode *node, const bool *placed) {
    EACH(earlier, node->after)
        if (!placed[(*earlier)->index])
            return false;
    return !placed[node->index];
}

/* False if the edges make a cycle. */
static bool put_in_sequence(Graph *graph) {
    bool *placed = allocate(graph->nodes.count + 1, sizeof *placed);
    for (size_t before = SIZE_MAX; before != graph->sequence.count;) {
        before = graph->sequence.count;
        EACH(node, graph->nodes) {
            if (is_ready(*node, placed)) {
                placed[(*node)->index] = true;
                PUSH(graph->sequence, *node);
            }
        }
    }
    free(placed);
    return graph->sequence.count == graph->nodes.count;
}

/* A node goes on in the lane of one that it waits for, unless another already has. */
static void assign_lanes(Context *context, Graph *graph) {
    const GraphNode *last[MAX_LANES] = {0};
    size_t branches = 0;
    EACH(entry, graph->sequence) {
        GraphNode *node = *entry;
        node->lane = MAX_LANES;
        EACH(earlier, node->after)
            if (last[(*earlier)->lane] == *earlier && (*earlier)->lane < node->lane)
                node->lane = (*earlier)->lane;
        if (node->lane == MAX_LANES)
            node->lane = branches++ % MAX_LANES;
        last[node->lane] = node;
        EACH(earlier, node->after)
            if ((*earlier)->lane != node->lane && !(*earlier)->done)
                (*earlier)->done = event_create(context, cudaEventDisableTiming);
    }
    PUSH(graph->lanes, NULL);
    while (graph->lanes.count < branches && graph->lanes.count < MAX_LANES)
        PUSH(graph->lanes, stream_create(context, cudaStreamNonBlocking, 0));
    graph->edge = event_create(context, cudaEventDisableTiming);
}

static bool plan(Context *context, Graph *graph) {
    if (!put_in_sequence(graph))
        return false;
    assign_lanes(context, graph);
    EACH(node, graph->nodes)
        if ((*node)->action.child && !plan(context, (*node)->action.child))
            return false;
    return true;
}

cudaError_t exec_create(Context *context, const Graph *graph, Graph **exec) {
    Graph *planned = graph_clone(context, graph);
    if (!plan(context, planned)) {
        graph_destroy(context, planned);
        return refuse(cudaErrorInvalidValue, "the graph's dependencies make a cycle");
    }
    planned->finished = event_create(context, cudaEventDisableTiming);
    handle_set_kind(context, planned, HANDLE_EXEC);
    *exec = planned;
    return cudaSuccess;
}

cudaError_t exec_node(Context *context, const Graph *exec, const GraphNode *original,
                      GraphNode **node) {
    TRY(handle_check(context, exec, HANDLE_EXEC));
    TRY(handle_check(context, original, HANDLE_NODE));
    *node = graph_copy_of(exec, original);
    VALID(*node, "the node was not in the graph when that was instantiated");
    return cudaSuccess;
}

static void follow(Stream *follower, Stream *leader, StreamEvent *event) {
    event_record(event, leader);
    event_wait(event, follower);
}

static cudaError_t issue_graph(Graph *graph, Stream *stream);

static cudaError_t issue_action(const Action *action, Stream *stream) {
    if (action->child)
        return issue_graph(action->child, stream);
    if (action->work.run) {
        Work work = work_clone(&action->work);
        queue_submit(stream, &work);
    }
    if (!action->event)
        return cudaSuccess;
    StreamEvent *event = NULL;
    TRY(event_find(stream->context, action->event, &event));
    (action->type == cudaGraphNodeTypeEventRecord ? event_record : event_wait)(event, stream);
    return cudaSuccess;
}

static cudaError_t issue_graph(Graph *graph, Stream *stream) {
    Stream **lanes = graph->lanes.items;
    for (size_t lane = 1; lane < graph->lanes.count; lane++)
        follow(lanes[lane], stream, graph->edge);
    EACH(entry, graph->sequence) {
        const GraphNode *node = *entry;
        Stream *lane = node->lane ? lanes[node->lane] : stream;
        EACH(earlier, node->after)
            if ((*earlier)->lane != node->lane)
                event_wait((*earlier)->done, lane);
        if (!node->disabled)
            TRY(issue_action(&node->action, lane));
        if (node->done)
            event_record(node->done, lane);
    }
    for (size_t lane = 1; lane < graph->lanes.count; lane++)
        follow(stream, lanes[lane], graph->edge);
    return cudaSuccess;
}

cudaError_t exec_launch(Graph *exec, Stream *stream) {
    timeline_begin_batch(stream->context);
    event_wait(exec->finished, stream);
    cudaError_t status = issue_graph(exec, stream);
    event_record(exec->finished, stream);
    timeline_end_batch(stream->context);
    return status;
}
