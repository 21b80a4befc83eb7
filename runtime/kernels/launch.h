/* From a launch to the queue, and from the queue to the simulated GPU. */
#ifndef RUNTIME_KERNELS_LAUNCH_H
#define RUNTIME_KERNELS_LAUNCH_H

#include "runtime/modules/module.h"
#include "runtime/queue/queue.h"

cudaError_t work_kernel(Work *work, LoadedKernel *kernel, LaunchShape shape, void **arguments);
cudaError_t kernel_launch(LoadedKernel *kernel, LaunchShape shape, void **arguments,
                          Stream *stream);

#endif
