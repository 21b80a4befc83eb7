/* A graph is work, with the order that it must keep. Every function here needs the lock. */
#ifndef RUNTIME_LIBRARIES_GRAPHS_GRAPH_H
#define RUNTIME_LIBRARIES_GRAPHS_GRAPH_H

#include "runtime/queue/events.h"

typedef struct CUgraph_st Graph;
typedef struct CUgraphNode_st Node;
typedef VECTOR(Node *) Nodes;

/* What a node does. */
typedef struct Action {
    cudaGraphNodeType type;
    Work work;         /* if it has a `run` */
    Graph *child;      /* its own copy */
    cudaEvent_t event; /* to record, or to wait for */
} Action;

struct CUgraphNode_st {
    Graph *graph;
    size_t index;              /* in the graph's list */
    uint64_t serial, original; /* the second is the serial of the node that this is a copy of */
    Action action;
    Nodes after;
    bool captured;    /* from a stream, not added by hand */
    void **arguments; /* of a kernel, once they have been asked for */

    /* In an instantiated graph. */
    bool disabled;
    size_t lane;
    Event *done; /* null unless a node in another lane waits for this one */
};

/*
 * An instantiated graph runs in lanes. Lane 0 is the stream that it is launched in, and the others
 * are streams of its own. Nodes that the graph leaves unordered so stay unordered, and may race.
 */
struct CUgraph_st {
    Nodes nodes; /* as they were added */
    bool capturing;
    Nodes sequence; /* each after all that it waits for */
    VECTOR(Stream *) lanes;
    Event *edge; /* where the lanes part and meet */
};

/* Handles are pointers. A register of the live ones lets a stale one be refused. */
typedef enum HandleKind { HANDLE_GRAPH, HANDLE_NODE, HANDLE_EXEC } HandleKind;

void handle_add(const void *handle, HandleKind kind);
void handle_remove(const void *handle);
cudaError_t handle_check(const void *handle, HandleKind kind);

Graph *graph_create(void);
Graph *graph_clone(const Graph *graph);
void graph_destroy(Graph *graph);

/* Refuses all but a live graph and nodes of it. */
cudaError_t graph_check_nodes(const Graph *graph, Node *const *nodes, size_t count);

/* Takes the action over. */
Node *graph_add(Graph *graph, Node *const *after, size_t after_count, Action action);

/* The node of `graph` that was copied from `original`, or null. */
Node *graph_copy_of(const Graph *graph, const Node *original);

/* The nodes that no other waits for. The caller frees the list. */
Nodes graph_ends(const Graph *graph);

Action action_clone(const Action *action);
void node_replace_action(Node *node, Action action);

bool nodes_contain(const Nodes *nodes, const Node *node);
void nodes_add_once(Nodes *nodes, Node *node);

/* Why an instantiated node cannot change from the first action to the second, if it cannot. */
cudaGraphExecUpdateResult action_change(const Action *old, const Action *new);

/* The node of the instantiated graph that stands for this one. */
cudaError_t exec_node(cudaGraphExec_t exec, const Node *original, Node **node);

#endif
