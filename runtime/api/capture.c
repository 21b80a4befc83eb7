/* Capturing a stream into a graph. */
#include "runtime/graphs/capture.h"
#include "runtime/api/api.h"

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
    STREAM_CALL;
    return capture_begin(found, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    STREAM_CALL;
    return capture_end(found, graph);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **last, const cudaGraphEdgeData **edges,
                                     size_t *last_count) {
    STREAM_CALL;
    NEED(status);
    CaptureInfo info;
    TRY(capture_describe(found, &info));
    *status = info.status;
    if (!found->capture)
        return cudaSuccess;
    if (id)
        *id = info.id;
    if (graph)
        *graph = info.graph;
    if (last)
        *last = found->capture->last.items;
    if (edges)
        *edges = NULL;
    if (last_count)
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
    cudaStreamCaptureMode before = thread_capture_mode;
    thread_capture_mode = *mode;
    *mode = before;
    return cudaSuccess;
}
