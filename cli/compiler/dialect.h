/*
 * Source that nvcc accepts and clang does not, and that no flag or header cures. clang is shown
 * translated copies under the files' own names, with every line where it was.
 */
#ifndef CLI_COMPILER_DIALECT_H
#define CLI_COMPILER_DIALECT_H

#include "cli/compiler/cache.h"

typedef struct Translation {
    Scratch *scratch;
    Words originals, copies;     /* in pairs */
    const char *overlay;         /* for clang's -ivfsoverlay, once there is a copy */
    bool hides_shared_functions; /* some __host__ __device__ function calls host code */
} Translation;

/* Mends what it can in the files of a failed compilation. False if there was nothing to mend. */
bool translate(Translation *translation, const Words *files, const char *messages);
void translation_add_flags(const Translation *translation, Words *command, bool is_device);
void translation_free(Translation *translation);

#endif
