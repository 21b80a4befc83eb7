/*
 * Thrust includes this and uses nothing from it. The cudaOcc calculator is not provided: ask
 * cudaOccupancyMaxActiveBlocksPerMultiprocessor and its kin.
 */
#include "cuda_runtime_api.h"
