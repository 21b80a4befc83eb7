/* Rewrites of source that nvcc accepts and clang does not. None adds or removes a line. */
#ifndef CLI_COMPILER_MENDS_H
#define CLI_COMPILER_MENDS_H

#include <stdbool.h>

/* Closes up `<< <` and `>> >` in place. Returns whether there were any. */
bool join_launch_brackets(char *text);

/* Mends the errors that clang's messages place in this file. Returns whether the text changed. */
bool mend_errors(char **text, const char *file, const char *messages);

#endif
