/*
 * Where clang and the linker may have looked for a file. They tell only what they found, but a file
 * that appears earlier on a search path changes the product too. Naming too many places is safe.
 */
#ifndef CLI_COMPILER_LOOKUPS_H
#define CLI_COMPILER_LOOKUPS_H

#include "cli/compiler/manifest.h"

/* For the files in origins->read. The command is clang with all its flags, and no source. */
void note_header_lookups(Origins *origins, const Words *command);

/* `rule` is what the linker's --dependency-file wrote. Files in `scratch` are passed over. */
void note_library_lookups(Origins *origins, const Words *flags, const char *rule,
                          const char *scratch);

#endif
