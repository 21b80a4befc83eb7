/* Functions of the host's that a stream calls. */
#ifndef RUNTIME_QUEUE_CALLBACKS_H
#define RUNTIME_QUEUE_CALLBACKS_H

#include "runtime/queue/work.h"

cudaError_t work_host(Work *work, cudaHostFn_t function, void *argument);
Work work_callback(cudaStreamCallback_t callback, cudaStream_t stream, void *argument);

#endif
