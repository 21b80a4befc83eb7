/* Instantiated graphs. The handle of one is the address of its Graph. */
#include "runtime/api/api.h"
#include "runtime/graphs/capture.h"
#include "runtime/graphs/exec.h"

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
                                 unsigned long long flags) {
    API_CALL;
    NEED(exec);
    TRY(capture_refuse_unsafe(context));
    VALID(!(flags & ~(unsigned long long)(cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                          cudaGraphInstantiateFlagUseNodePriority)),
          "%#llx is no flag that cusim supports", flags);
    TRY(handle_check(context, graph, HANDLE_GRAPH));
    Graph *made = NULL;
    TRY(exec_create(context, graph, &made));
    *exec = (cudaGraphExec_t)made;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec, cudaGraph_t graph,
                                          unsigned long long flags) {
    API_QUERY;
    return cudaGraphInstantiate(exec, graph, flags);
}

#define EXEC_CALL                                                                                  \
    API_CALL;                                                                                      \
    TRY(handle_check(context, exec, HANDLE_EXEC))

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) {
    API_QUERY;
    TRY(handle_check(context, exec, HANDLE_EXEC));
    TRY(capture_refuse_unsafe(context));
    graph_destroy(context, (Graph *)exec);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
    EXEC_CALL;
    Stream *found = NULL;
    TRY(stream_find(context, stream, &found));
    TRY(capture_refuse_in(found));
    return exec_launch((Graph *)exec, found);
}

/* It would move the graph to the device ahead of its first launch; here there is nothing to move.
 */
cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream) {
    EXEC_CALL;
    Stream *found = NULL;
    TRY(stream_find(context, stream, &found));
    return capture_refuse_in(found);
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned enabled) {
    API_CALL;
    TRY(exec_node(context, (Graph *)exec, node, &node));
    VALID(node->action.type <= cudaGraphNodeTypeMemset,
          "only a kernel, a copy or a fill can be disabled");
    node->disabled = !enabled;
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *info) {
    EXEC_CALL;
    TRY(handle_check(context, graph, HANDLE_GRAPH));
    cudaGraphExecUpdateResultInfo found = exec_update(context, (Graph *)exec, graph);
    if (info)
        *info = found;
    REQUIRE(!found.result, cudaErrorGraphExecUpdateFailure,
            "the new graph differs in more than an update can change; instantiate it instead");
    return cudaSuccess;
}
