/* Instantiating a graph, and launching it as ordinary work in streams. */
#include "runtime/libraries/graphs/capture.h"
#include "runtime/libraries/graphs/graph.h"
#include "runtime/queue/streams.h"
#include "runtime/queue/timeline.h"

/* Branches beyond these share a lane, and so get an order that the graph does not give them. */
enum { MAX_LANES = 64 };

struct CUgraphExec_st {
    Graph *graph;
    Event *finished; /* its launches never overlap */
};

static VECTOR(cudaGraphExec_t) instantiated;

static bool is_ready(const Node *node, const bool *placed) {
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
static void assign_lanes(Graph *graph) {
    const Node *last[MAX_LANES] = {0};
    size_t branches = 0;
    EACH(entry, graph->sequence) {
        Node *node = *entry;
        node->lane = MAX_LANES;
        EACH(earlier, node->after)
            if (last[(*earlier)->lane] == *earlier && (*earlier)->lane < node->lane)
                node->lane = (*earlier)->lane;
        if (node->lane == MAX_LANES)
            node->lane = branches++ % MAX_LANES;
        last[node->lane] = node;
        EACH(earlier, node->after)
            if ((*earlier)->lane != node->lane && !(*earlier)->done)
                (*earlier)->done = event_create(cudaEventDisableTiming);
    }
    PUSH(graph->lanes, NULL);
    while (graph->lanes.count < branches && graph->lanes.count < MAX_LANES)
        PUSH(graph->lanes, stream_create(cudaStreamNonBlocking, 0));
    graph->edge = event_create(cudaEventDisableTiming);
}

static bool plan(Graph *graph) {
    if (!put_in_sequence(graph))
        return false;
    assign_lanes(graph);
    EACH(node, graph->nodes)
        if ((*node)->action.child && !plan((*node)->action.child))
            return false;
    return true;
}

static cudaError_t instantiate(const Graph *graph, Graph **planned) {
    TRY(handle_check(graph, HANDLE_GRAPH));
    *planned = graph_clone(graph);
    if (plan(*planned))
        return cudaSuccess;
    graph_destroy(*planned);
    *planned = NULL;
    return refuse(cudaErrorInvalidValue, "the graph's dependencies make a cycle");
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags) {
    API_CALL;
    NEED(exec);
    TRY(capture_refuse_unsafe());
    VALID(!(flags & ~(unsigned long long)(cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                          cudaGraphInstantiateFlagUseNodePriority)),
          "%#llx is no flag that cusim supports", flags);
    Graph *planned = NULL;
    TRY(instantiate(graph, &planned));
    *exec = allocate(1, sizeof **exec);
    **exec = (struct CUgraphExec_st){planned, event_create(cudaEventDisableTiming)};
    handle_add(*exec, HANDLE_EXEC);
    PUSH(instantiated, *exec);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags) {
    API_QUERY;
    return cudaGraphInstantiate(exec, graph, flags);
}

static void exec_destroy(cudaGraphExec_t exec) {
    EACH(entry, instantiated)
        if (*entry == exec)
            *entry = instantiated.items[--instantiated.count];
    handle_remove(exec);
    graph_destroy(exec->graph);
    event_destroy(exec->finished);
    free(exec);
}

#define EXEC_CALL                                                                                  \
    API_CALL;                                                                                      \
    TRY(handle_check(exec, HANDLE_EXEC))

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    EXEC_CALL;
    TRY(capture_refuse_unsafe());
    exec_destroy(exec);
    return cudaSuccess;
}

void graphs_reset(void) {
    EACH(stream, *all_streams())
        capture_leave(*stream);
    while (instantiated.count)
        exec_destroy(instantiated.items[0]);
}

static cudaError_t issue_graph(Graph *graph, Stream *stream);

static cudaError_t issue_action(const Action *action, Stream *stream) {
    if (action->child)
        return issue_graph(action->child, stream);
    if (action->work.run) {
        Work work = work_clone(&action->work);
        return queue_submit(stream, &work);
    }
    if (!action->event)
        return cudaSuccess;
    Event *event = NULL;
    TRY(event_find(action->event, &event));
    return action->type == cudaGraphNodeTypeEventRecord ? event_record(event, stream)
                                                        : event_wait(event, stream);
}

static cudaError_t follow(Stream *follower, Stream *leader, Event *event) {
    TRY(event_record(event, leader));
    return event_wait(event, follower);
}

static cudaError_t issue_graph(Graph *graph, Stream *stream) {
    Stream **lanes = graph->lanes.items;
    for (size_t lane = 1; lane < graph->lanes.count; lane++)
        TRY(follow(lanes[lane], stream, graph->edge));
    EACH(entry, graph->sequence) {
        const Node *node = *entry;
        Stream *lane = node->lane ? lanes[node->lane] : stream;
        EACH(earlier, node->after)
            if ((*earlier)->lane != node->lane)
                TRY(event_wait((*earlier)->done, lane));
        if (!node->disabled)
            TRY(issue_action(&node->action, lane));
        if (node->done)
            TRY(event_record(node->done, lane));
    }
    for (size_t lane = 1; lane < graph->lanes.count; lane++)
        TRY(follow(stream, lanes[lane], graph->edge));
    return cudaSuccess;
}

static cudaError_t issue_exec(cudaGraphExec_t exec, Stream *stream) {
    TRY(event_wait(exec->finished, stream));
    TRY(issue_graph(exec->graph, stream));
    return event_record(exec->finished, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    EXEC_CALL;
    Stream *found = NULL;
    TRY(stream_find(stream, &found));
    TRY(capture_refuse_in(found));
    timeline_begin_batch();
    cudaError_t status = issue_exec(exec, found);
    timeline_end_batch();
    return status;
}

/* It would move the graph to the device ahead of its first launch; here there is nothing to move.
 */
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
    EXEC_CALL;
    Stream *found = NULL;
    TRY(stream_find(stream, &found));
    return capture_refuse_in(found);
}

cudaError_t exec_node(cudaGraphExec_t exec, const Node *original, Node **node) {
    TRY(handle_check(exec, HANDLE_EXEC));
    TRY(handle_check(original, HANDLE_NODE));
    *node = graph_copy_of(exec->graph, original);
    VALID(*node, "the node was not in the graph when that was instantiated");
    return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
    API_CALL;
    TRY(exec_node(exec, node, &node));
    VALID(node->action.type <= cudaGraphNodeTypeMemset,
          "only a kernel, a copy or a fill can be disabled");
    node->disabled = !enabled;
    return cudaSuccess;
}

/* Updating. */

#define SAME(field) (memcmp(&old->field, &new->field, sizeof old->field) == 0)

/* A copy keeps its kind. One of several rows keeps everything, and such a fill its shape. */
static bool work_may_change(const Work *old, const Work *new) {
    if (new->kind == WORK_COPY)
        return SAME(copy.kind) && (!(box_has_rows(old->copy.box) || box_has_rows(new->copy.box)) ||
                                   (SAME(copy.to) && SAME(copy.from) && SAME(copy.box)));
    return new->kind != WORK_FILL ||
           !(box_has_rows(old->fill.box) || box_has_rows(new->fill.box)) ||
           (SAME(fill.box) && SAME(fill.to.pitch) && SAME(fill.element_bytes));
}

static bool cooperates(const Work *work) {
    return work->kind == WORK_KERNEL && work->launch.shape.cooperative;
}

cudaGraphExecUpdateResult action_change(const Action *old, const Action *new) {
    if (old->type != new->type)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    if (cooperates(&old->work) != cooperates(&new->work))
        return cudaGraphExecUpdateErrorAttributesChanged;
    return work_may_change(&old->work, &new->work) ? cudaGraphExecUpdateSuccess
                                                   : cudaGraphExecUpdateErrorParametersChanged;
}

typedef struct NodePair {
    Node *old, *new;
} NodePair;

typedef VECTOR(NodePair) NodePairs;

/*
 * CUDA's rule: the nodes that nothing waits for correspond in the order in which they were added,
 * and so do the dependencies of nodes that correspond. Sets the node at which that fails, if any.
 */
static bool pair_nodes(const Graph *old, const Graph *new, NodePairs *pairs, Node **odd) {
    Nodes old_ends = graph_ends(old), new_ends = graph_ends(new);
    Node **partners = (Node **)allocate(2 * new->nodes.count + 1, sizeof(Node *));
    Node **old_partners = partners + new->nodes.count;
    bool alike = old->nodes.count == new->nodes.count;
    if (alike && new_ends.count > old_ends.count)
        *odd = new_ends.items[old_ends.count];
    alike &= old_ends.count == new_ends.count;
    size_t next = pairs->count, end = next + new->nodes.count;
    for (size_t i = 0; alike && i < new_ends.count; i++)
        PUSH(*pairs, (NodePair){old_ends.items[i], new_ends.items[i]});
    for (; alike && next < pairs->count; next++) {
        NodePair pair = pairs->items[next];
        alike = pair.old->after.count == pair.new->after.count;
        for (size_t i = 0; alike && i < pair.new->after.count; i++) {
            NodePair before = {pair.old->after.items[i], pair.new->after.items[i]};
            if (!partners[before.new->index] && !old_partners[before.old->index]) {
                partners[before.new->index] = before.old;
                old_partners[before.old->index] = before.new;
                PUSH(*pairs, before);
            }
            alike = partners[before.new->index] == before.old;
        }
        *odd = alike ? NULL : pair.new;
    }
    free((void *)partners);
    free((void *)old_ends.items);
    free((void *)new_ends.items);
    return alike && next == end;
}

/* Pairs the nodes of the two graphs and of their children. */
static cudaGraphExecUpdateResultInfo compare(const Graph *old, const Graph *new, NodePairs *pairs) {
    cudaGraphExecUpdateResultInfo info = {.result = cudaGraphExecUpdateErrorTopologyChanged};
    if (!pair_nodes(old, new, pairs, &info.errorNode))
        return info;
    for (size_t i = 0; i < pairs->count; i++) {
        NodePair pair = pairs->items[i];
        const Action *was = &pair.old->action, *is = &pair.new->action;
        info = (cudaGraphExecUpdateResultInfo){action_change(was, is), pair.new, NULL};
        if (!info.result && is->child && !pair_nodes(was->child, is->child, pairs, &(Node *){0}))
            info.result = cudaGraphExecUpdateErrorTopologyChanged;
        if (info.result)
            return info;
    }
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
    EXEC_CALL;
    TRY(handle_check(graph, HANDLE_GRAPH));
    NodePairs pairs = {0};
    cudaGraphExecUpdateResultInfo found = compare(exec->graph, graph, &pairs);
    EACH(pair, pairs)
        if (!found.result && !pair->new->action.child)
            node_replace_action(pair->old, action_clone(&pair->new->action));
    free(pairs.items);
    if (info)
        *info = found;
    REQUIRE(!found.result, cudaErrorGraphExecUpdateFailure,
            "the new graph differs in more than an update can change; instantiate it instead");
    return cudaSuccess;
}
