/* Whether a binary that nvcc built can run here, found out before it starts. */
#ifndef CLI_BINARY_H
#define CLI_BINARY_H

#include "sim/base/base.h"

/*
 * False, with the flag to build it with, if it has NVIDIA's runtime linked in, holds no PTX, or
 * needs a library that cusim lacks. A file with no trace of nvcc passes.
 */
bool nvcc_binary_check(const char *path, unsigned architecture, Error *error);

#endif
