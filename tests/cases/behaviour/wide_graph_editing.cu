// Graphs: editing, nesting, updating, and the ways in which a capture goes wrong.
#include <cstdio>

__global__ void affine(int *cell, int factor, int offset) {
    *cell = *cell * factor + offset;
}

int *cell;
cudaStream_t stream, side;
cudaEvent_t event;

void show(const char *label, cudaError_t status) {
    printf("%s: %s\n", label, cudaGetErrorName(status));
    cudaGetLastError();
}

void launch(const char *label, cudaGraphExec_t exec) {
    int value;
    cudaMemsetAsync(cell, 0, sizeof(int), stream);
    cudaGraphLaunch(exec, stream);
    cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%s: %d\n", label, value);
}

cudaGraph_t chain(int length, int offset) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < length; i++)
        affine<<<1, 1, 0, stream>>>(cell, 10, offset + i);
    cudaStreamEndCapture(stream, &graph);
    return graph;
}

void editing() {
    cudaGraph_t graph = chain(2, 1), child = chain(2, 3), clone;
    cudaGraphNode_t nodes[4], nested, empty, found;
    size_t count = 4, edges = 0, roots = 0;
    cudaGraphGetNodes(graph, nodes, &count);
    cudaGraphAddChildGraphNode(&nested, graph, nullptr, 0, child);
    cudaGraphDestroy(child);
    cudaGraphAddDependencies(graph, &nested, &nodes[0], nullptr, 1);
    cudaGraphAddEmptyNode(&empty, graph, nodes, 2);
    cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges);
    cudaGraphGetRootNodes(graph, nullptr, &roots);
    cudaGraphNodeType type;
    cudaGraphNodeGetType(nested, &type);
    printf("%zu captured, %zu edges, %zu root of type %d\n", count, edges, roots, type);

    cudaGraphExec_t exec;
    cudaGraphInstantiate(&exec, graph, 0);
    launch("the child first", exec);
    cudaGraphNodeSetEnabled(exec, nodes[0], 0);
    launch("one disabled", exec);

    cudaKernelNodeParams kernel;
    cudaGraphClone(&clone, graph);
    cudaGraphNodeFindInClone(&found, nodes[1], clone);
    cudaGraphKernelNodeGetParams(found, &kernel);
    int offset = *(int *)kernel.kernelParams[2] + 7;
    void *arguments[] = {kernel.kernelParams[0], kernel.kernelParams[1], &offset};
    kernel.kernelParams = arguments;
    cudaGraphKernelNodeSetParams(found, &kernel);
    cudaGraphInstantiate(&exec, clone, 0);
    launch("a changed clone", exec);

    show("an edge twice", cudaGraphAddDependencies(graph, &nested, &nodes[0], nullptr, 1));
    show("an edge to another graph", cudaGraphAddDependencies(graph, &nested, &found, nullptr, 1));
    show("closing a cycle", cudaGraphAddDependencies(graph, &empty, &nested, nullptr, 1));
    show("instantiating it", cudaGraphInstantiate(&exec, graph, 0));
    cudaGraphDestroyNode(nested);
    cudaGraphInstantiate(&exec, graph, 0);
    launch("without the child", exec);
}

void updating() {
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    cudaGraphInstantiate(&exec, chain(2, 1), 0);
    show("new arguments", cudaGraphExecUpdate(exec, chain(2, 5), &info));
    launch("updated", exec);
    show("more nodes", cudaGraphExecUpdate(exec, chain(3, 1), &info));
    printf("reason %d\n", info.result);

    cudaGraph_t outer;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    affine<<<1, 1, 0, stream>>>(cell, 1, 1);
    show("launching a graph while capturing", cudaGraphLaunch(exec, stream));
    show("the end", cudaStreamEndCapture(stream, &outer));
}

template <class Action>
void during(const char *label, Action action,
            cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    cudaGraph_t graph = nullptr;
    cudaStreamCaptureStatus status;
    cudaStreamBeginCapture(stream, mode);
    affine<<<1, 1, 0, stream>>>(cell, 1, 1);
    cudaError_t result = action();
    cudaStreamIsCapturing(stream, &status);
    cudaError_t next = cudaMemsetAsync(cell, 0, sizeof(int), stream);
    cudaError_t end = cudaStreamEndCapture(stream, &graph);
    size_t nodes = 0;
    if (graph)
        cudaGraphGetNodes(graph, nullptr, &nodes);
    printf("%s: %d, status %d, then %d, end %d, %zu nodes\n", label, result, status, next, end,
           nodes);
    cudaGetLastError();
}

void mistakes() {
    static int host, *spare;
    static cudaGraph_t graph;
    show("capturing the legacy stream", cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    show("ending what never began", cudaStreamEndCapture(stream, &graph));
    during("begin again",
           [] { return cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); });
    during("wait for the stream", [] { return cudaStreamSynchronize(stream); });
    during("query the stream", [] { return cudaStreamQuery(stream); });
    during("wait for another", [] { return cudaStreamSynchronize(side); });
    during("wait for the device", [] { return cudaDeviceSynchronize(); });
    during("blocking copy", [] { return cudaMemcpy(&host, cell, 4, cudaMemcpyDeviceToHost); });
    during("legacy stream", [] { return cudaMemsetAsync(cell, 0, 4, 0); });
    during("pageable copy",
           [] { return cudaMemcpyAsync(&host, cell, 4, cudaMemcpyDeviceToHost, stream); });
    during("allocate", [] { return cudaMalloc(&spare, 4); });
    during(
        "allocate, relaxed", [] { return cudaMalloc(&spare, 4); }, cudaStreamCaptureModeRelaxed);
    during("free", [] { return cudaFree(spare); });
    during("wait for an event",
           [] { return cudaEventRecord(event, stream), cudaEventSynchronize(event); });
    show("that event afterwards", cudaEventQuery(event));
    during("outside event",
           [] { return cudaEventRecord(event, side), cudaStreamWaitEvent(stream, event); });
    during("fork without work",
           [] { return cudaEventRecord(event, stream), cudaStreamWaitEvent(side, event); });
    during("fork without join", [] {
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(side, event);
        return cudaMemsetAsync(cell + 1, 0, 4, side);
    });
    during("end in the fork", [] {
        cudaEventRecord(event, stream);
        cudaStreamWaitEvent(side, event);
        return cudaStreamEndCapture(side, &graph);
    });
}

int main() {
    cudaMalloc(&cell, 2 * sizeof(int));
    cudaStreamCreate(&stream);
    cudaStreamCreate(&side);
    cudaEventCreate(&event);
    editing();
    updating();
    mistakes();
    show("at the end", cudaDeviceReset());
}
