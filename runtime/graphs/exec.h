/* An instantiated graph: a copy with a plan, which is launched as ordinary work in streams. */
#ifndef RUNTIME_GRAPHS_EXEC_H
#define RUNTIME_GRAPHS_EXEC_H

#include "runtime/graphs/graph.h"

/* graph_destroy() ends it. */
cudaError_t exec_create(Context *context, const Graph *graph, Graph **exec);
cudaError_t exec_launch(Graph *exec, Stream *stream);

/* The node that stands for one of the graph that was instantiated. It checks both handles. */
cudaError_t exec_node(Context *context, const Graph *exec, const GraphNode *original,
                      GraphNode **node);

/* Takes all the graph's actions, or none. */
cudaGraphExecUpdateResultInfo exec_update(Context *context, Graph *exec, const Graph *graph);

/* Why an instantiated node cannot change from the first action to the second, if it cannot. */
cudaGraphExecUpdateResult action_change(const Action *old, const Action *new);

#endif
