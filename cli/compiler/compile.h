/* From source files to objects, and from objects to a program. A failure has printed its cause. */
#ifndef CLI_COMPILER_COMPILE_H
#define CLI_COMPILER_COMPILE_H

#include "cli/compiler/build.h"
#include "cli/compiler/cache.h"

/* Fatal unless there are files, and each can be read and is of a known kind. */
void require_files(const Build *build);

/* Writes what the goal makes of one source: an object or PTX. `inputs` gains the files read. */
bool compile_source(const Build *build, const char *source, const char *output, Words *inputs);

/* Writes to standard output if `output` is null. */
bool preprocess_source(const Build *build, const char *source, const char *output, Words *inputs);

/* Compiles the sources in parallel. `objects` gains, in order, one file for each of the build's. */
bool compile_files(const Build *build, Scratch *scratch, Words *objects, Words *inputs);

/* Unless it is null, `list` becomes a rule for make that names the files that were linked. */
bool link_objects(const Build *build, const Words *objects, const char *output, const char *list);

#endif
