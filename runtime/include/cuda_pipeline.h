/* The C interface to asynchronous copies. The C++ one is <cuda/pipeline>. */
#include "cuda_pipeline_primitives.h"
