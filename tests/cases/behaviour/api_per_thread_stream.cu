// With --default-stream per-thread, stream 0 is an ordinary blocking stream of each thread's own.
// flags: --default-stream per-thread
#include "probe.h"
#include <thread>

__global__ void put(int *place, int value) {
    *place = value;
}

static unsigned long long id_of(cudaStream_t stream) {
    unsigned long long id = 0;
    cudaStreamGetId(stream, &id);
    return id;
}

static void questions() {
    int *device, value = 0;
    unsigned long long theirs = 0;
    size_t count = 0;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaMalloc(&device, sizeof value);
    cudaStreamCreate(&stream);
    put<<<1, 1>>>(device, 0);
    std::thread([&] { theirs = id_of(0); }).join();
    ASK(id_of(0) == id_of(cudaStreamPerThread));
    ASK(id_of(0) == id_of(cudaStreamLegacy));
    ASK(id_of(0) == theirs);
    ASK(cudaStreamDestroy(0));

    // It takes turns with the legacy stream, and its tasks outlive its thread.
    put<<<1, 1, 0, cudaStreamLegacy>>>(device, 1);
    GET(value, cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    std::thread([&] { put<<<1, 1>>>(device, 2); }).join();
    GET(value,
        cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, cudaStreamLegacy));

    settles = false;
    ASK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    ASK(cudaMemsetAsync(device, 0, sizeof value));
    ASK((put<<<1, 1>>>(device, 3), cudaPeekAtLastError()));
    ASK(cudaStreamEndCapture(0, &graph));
    GET(count, cudaGraphGetNodes(graph, nullptr, &count));
    ASK((cudaGraphInstantiate(&exec, graph, 0), cudaGraphLaunch(exec, 0)));
    GET(value, cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));

    // It may be used while another stream is captured.
    ASK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ASK((put<<<1, 1>>>(device, 4), cudaPeekAtLastError()));
    ASK(cudaMemset(device, 0, sizeof value));
    ASK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    ASK(cudaStreamEndCapture(stream, &graph));

    // While it is captured itself, the calls that take no stream go into the graph or fail.
    ASK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    ASK(cudaMemset(device, 0, sizeof value));
    ASK(cudaStreamEndCapture(0, &graph));
    ASK(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    ASK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    ASK(cudaStreamEndCapture(0, &graph));
}
