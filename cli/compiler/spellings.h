/* What nvcc lets a program spell in a way that clang does not, and that its tokens alone show. */
#ifndef CLI_COMPILER_SPELLINGS_H
#define CLI_COMPILER_SPELLINGS_H

#include "cli/compiler/edits.h"

/* Returns whether the text changed. */
bool respell(EditedFile *file);

#endif
