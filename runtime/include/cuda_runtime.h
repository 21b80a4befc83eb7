/* All that a CUDA program may use without asking. cusim-cc includes it in every .cu file. */
#ifndef CUSIM_CUDA_RUNTIME_H
#define CUSIM_CUDA_RUNTIME_H

/* Programs test for this name to learn that the runtime is declared. */
#define __CUDA_RUNTIME_H__

/* First, because its functions must be declared before the C library's. */
#include "cusim/device.h"

#include "cuda_device_runtime_api.h"
#include "cuda_runtime_api.h"
#include "driver_functions.h"

#ifdef __cplusplus
#include "cusim/overloads.h"
#endif

#endif
