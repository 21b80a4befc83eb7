/* What a command line in nvcc's dialect asks for. */
#ifndef CLI_COMPILER_BUILD_H
#define CLI_COMPILER_BUILD_H

#include "sim/device/device.h"
#include "sim/options/words.h"

#include <stdio.h>

typedef enum Goal {
    GOAL_PROGRAM, /* or a shared library */
    GOAL_OBJECTS,
    GOAL_PTX,
    GOAL_PREPROCESSED,
    GOAL_DEPENDENCIES,
    GOAL_ARCHIVE,
    GOAL_DEVICE_LINK,
} Goal;

typedef enum Language { LANGUAGE_LINKED, LANGUAGE_CUDA, LANGUAGE_CXX, LANGUAGE_C } Language;

typedef struct Build {
    Goal goal;
    Words files;
    char *output;
    Language language; /* -x; LANGUAGE_LINKED leaves it to each file's extension */

    /* In clang's dialect. */
    Words search;   /* -I, -include, and the program's own macros: no standard header heeds them */
    Words common;   /* the rest of what both host and device code get */
    Words host;     /* host code only */
    Words device;   /* device code only */
    Words linker;   /* follows the objects */
    char *standard; /* c++17 */
    char *level;    /* of host optimisation, or null */

    VECTOR(unsigned) architectures; /* as in sm_90, from -arch and -gencode */
    bool debug, relocatable, shared, openmp, run, verbose;
    bool warnings; /* whether the compiler's are shown */

    struct {
        bool wanted, user_only, phony;
        char *file, *target;
    } dependencies;

    /* Not from flags. */
    const Device *gpu;
    bool checked, optimised; /* which kinds of PTX */
} Build;

/*
 * Applies the flag or file that begins a null-terminated list of words. Returns how many words it
 * used: 0 for an unknown flag, and -1 on an error.
 */
int build_take(Build *build, char *const *words, Error *error);

/* Applies every word. An unknown flag is an error. */
bool build_take_all(Build *build, const Words *words, Error *error);

bool is_linker_input(const char *file);
Language build_language(const Build *build, const char *file);

/* What __CUDA_ARCH__ is a tenth of: the newest named architecture that the GPU can run. */
unsigned build_architecture(const Build *build);

void build_print_flags(FILE *stream);
void build_free(Build *build);

#endif
