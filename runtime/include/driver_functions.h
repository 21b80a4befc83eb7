/* Constructors for the arguments of three-dimensional copies. */
#ifndef CUSIM_DRIVER_FUNCTIONS_H
#define CUSIM_DRIVER_FUNCTIONS_H

#include "driver_types.h"

CUSIM_HOST_DEVICE struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
    struct cudaExtent extent = {width, height, depth};
    return extent;
}

CUSIM_HOST_DEVICE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    struct cudaPos position = {x, y, z};
    return position;
}

CUSIM_HOST_DEVICE struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width,
                                                            size_t height) {
    struct cudaPitchedPtr pointer = {start, pitch, width, height};
    return pointer;
}

#endif
