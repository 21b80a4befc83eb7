/* What nvcc's flags imply taken together, whatever their order: macros and device arithmetic. */
#ifndef CLI_COMPILER_IMPLIED_H
#define CLI_COMPILER_IMPLIED_H

#include "cli/compiler/clang.h"

void add_implied_flags(Words *command, const Build *build, Language language, Side side);

/* The part that only the code generator heeds, as flags of cusim-ir. */
void add_implied_tuning(Words *command, const Build *build);

#endif
