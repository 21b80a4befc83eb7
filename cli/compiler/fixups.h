/* What nvcc accepts and clang does not, and that only the place of clang's error shows. */
#ifndef CLI_COMPILER_FIXUPS_H
#define CLI_COMPILER_FIXUPS_H

#include "cli/compiler/edits.h"

/* Adds edits to the files. */
void find_fixups(const SourceFiles *files, const char *messages);

#endif
