#include "cli/compiler/rule.h"

#include "cli/system/files.h"
#include "sim/base/users_file.h"

#include <errno.h>
#include <stdlib.h>

static void print_for_make(FILE *stream, const char *path) {
    for (; *path; path++)
        fprintf(stream, "%s%c", *path == '$' ? "$" : strchr(" #", *path) ? "\\" : "", *path);
}

static bool is_listed(const Build *build, const char *path) {
    return !build->dependencies.user_only || is_users_file(path);
}

static void print_rule(FILE *stream, const Build *build, const char *target, const Words *inputs) {
    if (build->dependencies.target)
        fputs(build->dependencies.target, stream);
    else
        print_for_make(stream, target);
    fputc(':', stream);
    EACH(input, *inputs)
        if (is_listed(build, *input)) {
            fputs(" \\\n    ", stream);
            print_for_make(stream, *input);
        }
    fputc('\n', stream);
    EACH(input, *inputs)
        if (build->dependencies.phony && !words_contain(&build->files, *input) &&
            is_listed(build, *input)) {
            print_for_make(stream, *input);
            fputs(":\n", stream);
        }
}

void write_rule(const Build *build, const char *target, const Words *inputs) {
    if (!build->dependencies.wanted || build->dry_run)
        return;
    char *beside = path_with_extension(target, ".d");
    const char *path = build->dependencies.file           ? build->dependencies.file
                       : build->goal == GOAL_DEPENDENCIES ? build->output
                                                          : beside;
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (stream)
        print_rule(stream, build, target, inputs);
    if (!stream || (path && fclose(stream) != 0))
        fatal("cannot write %s: %s", path, strerror(errno));
    free(beside);
}
