/* gcc's flags, which reach nvcc's host compiler through -Xcompiler or by being unknown to nvcc. */
#ifndef CLI_COMPILER_HOST_FLAGS_H
#define CLI_COMPILER_HOST_FLAGS_H

#include "cli/compiler/build.h"

/* Whether a word that is none of nvcc's flags looks like one of gcc's. */
bool is_host_flag(const char *word);

/* Like build_take, but it knows every flag: clang refuses those that it does not. */
int host_flag_take(Build *build, char *const *words, Error *error);

/* For a flag that is one word. */
void host_flag_add(Build *build, const char *flag);

#endif
