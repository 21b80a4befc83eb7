/* Copies and fills as queued work. */
#ifndef RUNTIME_MEMORY_TRANSFERS_H
#define RUNTIME_MEMORY_TRANSFERS_H

#include "runtime/queue/queue.h"

cudaError_t work_copy(Context *context, Work *work, Pitched to, Pitched from, Box box,
                      enum cudaMemcpyKind kind);
cudaError_t work_fill(Context *context, Work *work, Pitched to, Box box, uint32_t value,
                      unsigned element_bytes);

/* Issues a copy or a fill, and waits for it where CUDA would. They take the work over. */
cudaError_t submit_copy(Context *context, cudaStream_t handle, Work *work, bool asynchronous);
cudaError_t submit_fill(Context *context, cudaStream_t handle, Work *work, bool asynchronous);

/* A running task that is no kernel touches these bytes: checks for races, and moves pages. */
void task_touch(Task *task, Allocation *allocation, uint64_t offset, uint64_t size, bool writes);

static inline Pitched flat(const void *pointer) {
    return (Pitched){.address = (uintptr_t)pointer};
}

#endif
