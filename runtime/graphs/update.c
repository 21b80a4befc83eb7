/* Changing what an instantiated graph does, as far as CUDA allows it. */
#include "runtime/graphs/exec.h"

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
    GraphNode *old, *new;
} NodePair;

typedef VECTOR(NodePair) NodePairs;

/*
 * CUDA's rule: the nodes that nothing waits for correspond in the order in which they were added,
 * and so do the dependencies of nodes that correspond. Sets the node at which that fails, if any.
 */
static bool pair_nodes(const Graph *old, const Graph *new, NodePairs *pairs, GraphNode **odd) {
    GraphNodes old_ends = graph_ends(old), new_ends = graph_ends(new);
    GraphNode **partners = (GraphNode **)allocate(2 * new->nodes.count + 1, sizeof(GraphNode *));
    GraphNode **old_partners = partners + new->nodes.count;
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
        if (!info.result && is->child &&
            !pair_nodes(was->child, is->child, pairs, &(GraphNode *){0}))
            info.result = cudaGraphExecUpdateErrorTopologyChanged;
        if (info.result)
            return info;
    }
    return (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateSuccess};
}

cudaGraphExecUpdateResultInfo exec_update(Context *context, Graph *exec, const Graph *graph) {
    NodePairs pairs = {0};
    cudaGraphExecUpdateResultInfo found = compare(exec, graph, &pairs);
    EACH(pair, pairs)
        if (!found.result && !pair->new->action.child)
            node_replace_action(context, pair->old, action_clone(context, &pair->new->action));
    free(pairs.items);
    return found;
}
