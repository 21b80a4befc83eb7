/*
 * Source that nvcc accepts and clang does not, and that no flag or header cures. clang is shown
 * translated copies under the files' own names, with every line where it was.
 */
#ifndef CLI_COMPILER_DIALECT_H
#define CLI_COMPILER_DIALECT_H

#include "cli/compiler/cache.h"

typedef struct Translation {
    Scratch *scratch;
    Words originals, copies; /* in pairs */
    const char *overlay;     /* for clang's -ivfsoverlay, once there is a copy */
} Translation;

/* Mends what it can in the files of a failed compilation. False if there was nothing to mend. */
bool translate(Translation *translation, const Words *files, const char *messages);
void translation_free(Translation *translation);

/* Closes up `<< <` and `>> >` in place. Returns whether there were any. */
bool join_launch_brackets(char *text);

/*
 * Rewrites the declaration of the __shared__ variable whose name is at an offset, so that nothing
 * constructs it, as with nvcc. Returns the new text, or null if the declaration is not understood.
 */
char *skip_shared_constructor(const char *text, size_t name);

#endif
