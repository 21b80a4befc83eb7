/* A whole program, built through the cache. */
#ifndef CLI_COMPILER_CACHED_H
#define CLI_COMPILER_CACHED_H

#include "cli/compiler/build.h"

/* The program's path, which the caller frees. Null if it does not build, with the cause printed. */
char *cached_program(const Build *build);

#endif
