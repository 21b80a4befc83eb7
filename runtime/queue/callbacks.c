#include "runtime/queue/callbacks.h"

#include "runtime/queue/timeline.h"

/* The function runs without the lock, as if on a thread that is outside the API. */
static void run_host_function(Task *task) {
    const Work *work = &task->work;
    cudaError_t status = task->context->sticky;
    if (status && !work->host.callback)
        return;
    timeline_host_function(task);
    ApiCall outer = current_call;
    current_call = (ApiCall){.in_callback = true};
    pthread_mutex_unlock(&process.lock);
    if (work->host.callback)
        work->host.callback(work->host.stream, status, work->host.argument);
    else
        work->host.function(work->host.argument);
    pthread_mutex_lock(&process.lock);
    current_call = outer;
}

static Work host_work(void *argument) {
    return (Work){.kind = WORK_HOST,
                  .name = current_call.name,
                  .site = call_site(),
                  .run = run_host_function,
                  .host.argument = argument};
}

cudaError_t work_host(Work *work, cudaHostFn_t function, void *argument) {
    NEED(function);
    *work = host_work(argument);
    work->host.function = function;
    return cudaSuccess;
}

Work work_callback(cudaStreamCallback_t callback, cudaStream_t stream, void *argument) {
    Work work = host_work(argument);
    work.host.callback = callback;
    work.host.stream = stream;
    return work;
}
