/* The shape of a graph: its nodes and the edges between them. */
#include "runtime/libraries/graphs/graph.h"

#include <errno.h>

typedef struct Handle {
    const void *pointer;
    HandleKind kind;
    UT_hash_handle hh;
} Handle;

static Handle *handles;
static uint64_t nodes_made;

void handle_add(const void *handle, HandleKind kind) {
    Handle *entry = allocate(1, sizeof *entry);
    *entry = (Handle){.pointer = handle, .kind = kind};
    HASH_ADD_PTR(handles, pointer, entry);
}

static Handle *find_handle(const void *handle) {
    Handle *entry = NULL;
    HASH_FIND_PTR(handles, &handle, entry);
    return entry;
}

void handle_remove(const void *handle) {
    Handle *entry = find_handle(handle);
    if (entry)
        HASH_DEL(handles, entry);
    free(entry);
}

cudaError_t handle_check(const void *handle, HandleKind kind) {
    static const char *const names[] = {"graph", "node", "instantiated graph"};
    const Handle *entry = find_handle(handle);
    VALID(entry && entry->kind == kind, "the %s was never created, or has been destroyed",
          names[kind]);
    return cudaSuccess;
}

bool nodes_contain(const Nodes *nodes, const Node *node) {
    EACH(entry, *nodes)
        if (*entry == node)
            return true;
    return false;
}

void nodes_add_once(Nodes *nodes, Node *node) {
    if (!nodes_contain(nodes, node))
        PUSH(*nodes, node);
}

static void nodes_remove(Nodes *nodes, const Node *node) {
    size_t kept = 0;
    EACH(entry, *nodes)
        if (*entry != node)
            nodes->items[kept++] = *entry;
    nodes->count = kept;
}

Graph *graph_create(void) {
    Graph *graph = allocate(1, sizeof *graph);
    handle_add(graph, HANDLE_GRAPH);
    return graph;
}

Node *graph_add(Graph *graph, Node *const *after, size_t after_count, Action action) {
    Node *node = allocate(1, sizeof *node);
    *node = (Node){graph, graph->nodes.count, ++nodes_made, .action = action};
    for (size_t i = 0; i < after_count; i++)
        PUSH(node->after, after[i]);
    PUSH(graph->nodes, node);
    handle_add(node, HANDLE_NODE);
    return node;
}

Action action_clone(const Action *action) {
    return (Action){action->type, work_clone(&action->work),
                    action->child ? graph_clone(action->child) : NULL, action->event};
}

Graph *graph_clone(const Graph *graph) {
    Graph *clone = graph_create();
    EACH(node, graph->nodes)
        graph_add(clone, NULL, 0, action_clone(&(*node)->action))->original = (*node)->serial;
    EACH(node, graph->nodes)
        EACH(earlier, (*node)->after)
            PUSH(clone->nodes.items[(*node)->index]->after, clone->nodes.items[(*earlier)->index]);
    return clone;
}

Node *graph_copy_of(const Graph *graph, const Node *original) {
    EACH(node, graph->nodes)
        if ((*node)->original == original->serial)
            return *node;
    return NULL;
}

Nodes graph_ends(const Graph *graph) {
    bool *awaited = allocate(graph->nodes.count + 1, sizeof *awaited);
    EACH(node, graph->nodes)
        EACH(earlier, (*node)->after)
            awaited[(*earlier)->index] = true;
    Nodes ends = {0};
    EACH(node, graph->nodes)
        if (!awaited[(*node)->index])
            PUSH(ends, *node);
    free(awaited);
    return ends;
}

void node_replace_action(Node *node, Action action) {
    work_free(&node->action.work);
    if (node->action.child)
        graph_destroy(node->action.child);
    node->action = action;
    free((void *)node->arguments);
    node->arguments = NULL;
}

static void node_free(Node *node) {
    handle_remove(node);
    node_replace_action(node, (Action){0});
    if (node->done)
        event_destroy(node->done);
    free((void *)node->after.items);
    free(node);
}

void graph_destroy(Graph *graph) {
    handle_remove(graph);
    EACH(node, graph->nodes)
        node_free(*node);
    for (size_t lane = 1; lane < graph->lanes.count; lane++)
        stream_destroy(graph->lanes.items[lane]);
    if (graph->edge)
        event_destroy(graph->edge);
    free((void *)graph->nodes.items);
    free((void *)graph->sequence.items);
    free((void *)graph->lanes.items);
    free(graph);
}

#define GRAPH_CALL                                                                                 \
    API_CALL;                                                                                      \
    TRY(handle_check(graph, HANDLE_GRAPH))
#define NODE_CALL                                                                                  \
    API_CALL;                                                                                      \
    TRY(handle_check(node, HANDLE_NODE))

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    API_CALL;
    NEED(graph);
    KNOWN_FLAGS(flags, 0);
    *graph = graph_create();
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph) {
    GRAPH_CALL;
    NEED(clone);
    *clone = graph_clone(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
    API_CALL;
    NEED(node);
    TRY(handle_check(original, HANDLE_NODE));
    TRY(handle_check(clone, HANDLE_GRAPH));
    *node = graph_copy_of(clone, original);
    VALID(*node, "the graph has no copy of that node");
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    GRAPH_CALL;
    REQUIRE(!graph->capturing, cudaErrorIllegalState, "a stream is still capturing into it");
    graph_destroy(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
    NODE_CALL;
    Graph *graph = node->graph;
    REQUIRE(!graph->capturing, cudaErrorIllegalState, "a stream is still capturing into its graph");
    nodes_remove(&graph->nodes, node);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        graph->nodes.items[i]->index = i;
        nodes_remove(&graph->nodes.items[i]->after, node);
    }
    node_free(node);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type) {
    NODE_CALL;
    NEED(type);
    *type = node->action.type;
    return cudaSuccess;
}

cudaError_t graph_check_nodes(const Graph *graph, Node *const *nodes, size_t count) {
    TRY(handle_check(graph, HANDLE_GRAPH));
    VALID(nodes || !count, "a list of nodes is null");
    for (size_t i = 0; i < count; i++) {
        TRY(handle_check(nodes[i], HANDLE_NODE));
        VALID(nodes[i]->graph == graph, "a node belongs to another graph");
    }
    return cudaSuccess;
}

static cudaError_t change_edges(Graph *graph, Node *const *from, Node *const *to,
                                const cudaGraphEdgeData *edges, size_t count, bool adds) {
    TRY(graph_check_nodes(graph, from, count));
    TRY(graph_check_nodes(graph, to, count));
    if (edges)
        cannot_run("data on the edges of a graph is not supported; pass null");
    for (size_t i = 0; i < count; i++) {
        VALID(from[i] != to[i], "a node cannot wait for itself");
        VALID(nodes_contain(&to[i]->after, from[i]) != adds, "the dependency %s",
              adds ? "is there already" : "is not there");
        if (adds)
            PUSH(to[i]->after, from[i]);
        else
            nodes_remove(&to[i]->after, from[i]);
    }
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count) {
    API_CALL;
    return change_edges(graph, from, to, edges, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count) {
    API_CALL;
    return change_edges(graph, from, to, edges, count, false);
}

/* Hands a list to the program, and frees it. Places that are left over become null. */
static cudaError_t give(Nodes found, Node **nodes, size_t *count) {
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
    Nodes name = {0};                                                                              \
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
    Nodes starts = {0}, ends = {0};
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

static void print_nodes(FILE *file, const Graph *graph) {
    static const char *const types[] = {"kernel", "copy",  "fill",           "host function",
                                        "graph",  "empty", "wait for event", "record event"};
    EACH(entry, graph->nodes) {
        const Node *node = *entry;
        bool kernel = node->action.type == cudaGraphNodeTypeKernel;
        char *label = readable_name(kernel ? node->action.work.name : types[node->action.type]);
        fprintf(file, "    n%zu [label=\"%s\"];\n", node->index, label);
        free(label);
        EACH(earlier, node->after)
            fprintf(file, "    n%zu -> n%zu;\n", (*earlier)->index, node->index);
    }
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags) {
    (void)flags;
    GRAPH_CALL;
    NEED(path);
    FILE *file = fopen(path, "we");
    REQUIRE(file, cudaErrorOperatingSystem, "cannot write %s: %s", path, strerror(errno));
    fputs("digraph {\n", file);
    print_nodes(file, graph);
    fputs("}\n", file);
    REQUIRE(fclose(file) == 0, cudaErrorOperatingSystem, "cannot write %s: %s", path,
            strerror(errno));
    return cudaSuccess;
}
