/* What clangd needs to read CUDA source as cusim-cc does, with no toolkit of NVIDIA's. */
#ifndef CLI_EDITOR_H
#define CLI_EDITOR_H

#include "cli/compiler/build.h"

/* A .clangd file, with the build's search paths, macros and standard. */
void print_clangd_config(const Build *build);

/* The compilation database that is the build's one file, with clang's commands for nvcc's. */
void print_compile_commands(const Build *build);

#endif
