#include "cli/compiler/compile.h"

#include "cli/compiler/messages.h"
#include "cli/system/files.h"
#include "cli/system/installation.h"

#include <stdlib.h>

/* A static library is copied into the program, so the cache must notice when it changes. */
static void note_archives(const Words *flags, Words *inputs) {
    EACH(library, *flags)
        EACH(directory, *flags) {
            if (!starts_with(*library, "-l") || !starts_with(*directory, "-L"))
                continue;
            char *path = format_text("%s/lib%s.a", *directory + 2, *library + 2);
            if (file_exists(path) && !words_contain(inputs, path))
                words_add(inputs, path);
            free(path);
        }
}

bool link_objects(const Build *build, const Words *objects, const char *output, Words *inputs) {
    const char *libraries = installation()->libraries;
    Words command = {0};
    WORDS_ADD(&command, installation()->clang, "--driver-mode=g++", "-Qunused-arguments",
              "-Wno-ignored-optimization-argument", "-pthread", "-o", output, "-L", libraries);
    if (build->shared)
        words_add(&command, "-shared");
    if (build->openmp)
        words_add(&command, "-fopenmp");
    words_extend(&command, objects);
    words_extend(&command, &build->linker);
    char *cublas = format_text("%s/libcusim-cublas.so", libraries);
    if (file_exists(cublas)) /* a CBLAS is slow to load */
        WORDS_ADD(&command, "-Wl,--as-needed", cublas);
    free(cublas);
    /* Even a program that never calls the library has its record written by it. */
    WORDS_ADD(&command, "-Wl,--no-as-needed", "-lcusim", "-Xlinker", "-rpath", "-Xlinker",
              libraries);
    note_archives(&build->linker, inputs);
    return tool_run(build, &command);
}
