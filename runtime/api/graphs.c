/* A graph's nodes and the edges between them. A failed kernel stops none of this. */
#include "runtime/api/api.h"
#include "runtime/graphs/graph.h"
#include "runtime/process/ending.h"

#include <errno.h>

#define GRAPH_CALL                                                                                 \
    API_QUERY;                                                                                     \
    TRY(handle_check(context, graph, HANDLE_GRAPH))
#define NODE_CALL                                                                                  \
    API_QUERY;                                                                                     \
    TRY(handle_check(context, node, HANDLE_NODE))

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    API_QUERY;
    NEED(graph);
    KNOWN_FLAGS(flags, 0);
    *graph = graph_create(context);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    GRAPH_CALL;
    NEED(clone);
    *clone = graph_clone(context, graph);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
    API_QUERY;
    NEED(node);
    TRY(handle_check(context, original, HANDLE_NODE));
    TRY(handle_check(context, clone, HANDLE_GRAPH));
    *node = graph_copy_of(clone, original);
    VALID(*node, "the graph has no copy of that node");
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    GRAPH_CALL;
    REQUIRE(!graph->capturing, cudaErrorIllegalState, "a stream is still capturing into it");
    graph_destroy(context, graph);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    NODE_CALL;
    REQUIRE(!node->graph->capturing, cudaErrorIllegalState,
            "a stream is still capturing into its graph");
    graph_remove(context, node);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
    NODE_CALL;
    NEED(type);
    *type = node->action.type;
    return cudaSuccess;
}

static cudaError_t change_edges(Context *context, Graph *graph, GraphNode *const *from,
                                GraphNode *const *to, const cudaGraphEdgeData *edges, size_t count,
                                bool adds) {
    TRY(graph_check_nodes(context, graph, from, count));
    TRY(graph_check_nodes(context, graph, to, count));
    if (edges)
        cannot_run("data on the edges of a graph is not supported; pass null");
    return graph_change_edges(from, to, count, adds);
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count) {
    API_QUERY;
    return change_edges(context, graph, from, to, edges, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count) {
    API_QUERY;
    return change_edges(context, graph, from, to, edges, count, false);
}

/* Hands a list to the program, and frees it. Places that are left over become null. */
static cudaError_t give(GraphNodes found, GraphNode **nodes, size_t *count) {
    for (size_t i = 0; nodes && count && i < *count; i++)
        nodes[i] = i < found.count ? found.items[i] : NULL;
    free((void *)found.items);
    NEED(count);
    VALID(!nodes || *count, "the list has no room; pass null to count the nodes");
    if (!nodes || found.count < *count)
        *count = found.count;
    return cudaSuccess;
}

#define NODES_WHERE(name, nodes, condition)                                                        \
    GraphNodes name = {0};                                                                         \
    EACH(each, nodes)                                                                              \
        if (condition)                                                                             \
    PUSH(name, *each)

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    GRAPH_CALL;
    NODES_WHERE(all, graph->nodes, true);
    return give(all, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    GRAPH_CALL;
    NODES_WHERE(roots, graph->nodes, !(*each)->after.count);
    return give(roots, nodes, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count) {
    NODE_CALL;
    VALID(!edges, "the edges have no data");
    NODES_WHERE(earlier, node->after, true);
    return give(earlier, nodes, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count) {
    NODE_CALL;
    VALID(!edges, "the edges have no data");
    NODES_WHERE(later, node->graph->nodes, nodes_contain(&(*each)->after, node));
    return give(later, nodes, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count) {
    GRAPH_CALL;
    NEED(count);
    VALID(!edges, "the edges have no data");
    VALID(!from == !to, "one list is null, and the other is not");
    VALID(!from || *count, "the lists have no room; pass null to count the edges");
    GraphNodes starts = {0}, ends = {0};
    EACH(node, graph->nodes) {
        EACH(earlier, (*node)->after) {
            PUSH(starts, *earlier);
            PUSH(ends, *node);
        }
    }
    size_t room = *count;
    give(starts, from, &room);
    return give(ends, to, count);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    (void)flags;
    GRAPH_CALL;
    NEED(path);
    FILE *file = fopen(path, "we");
    REQUIRE(file, cudaErrorOperatingSystem, "cannot write %s: %s", path, strerror(errno));
    graph_print(file, graph);
    REQUIRE(fclose(file) == 0, cudaErrorOperatingSystem, "cannot write %s: %s", path,
            strerror(errno));
    return cudaSuccess;
}
