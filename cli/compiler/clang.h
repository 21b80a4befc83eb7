/* The command lines that make clang compile CUDA without a toolkit. */
#ifndef CLI_COMPILER_CLANG_H
#define CLI_COMPILER_CLANG_H

#include "cli/compiler/build.h"

/* The version of CUDA that programs and build systems are told of. */
#define CUDA_RELEASE_MAJOR "13"
#define CUDA_RELEASE_MINOR "0"

typedef enum Side { HOST, DEVICE, SIDES } Side;

/* Fatal unless clang and the rest of the compiler are installed. */
void require_compiler(void);

/* clang with all that decides how the standard headers and ours compile. It lacks build->search. */
Words clang_command(const Build *build, Language language, Side side);

/* Makes clang list the headers that it reads in a file, which clang_read_headers reads. */
void clang_list_headers(Words *command, const char *list);
void clang_read_headers(const char *list, Words *headers);

const char *host_level(const Build *build);

#endif
