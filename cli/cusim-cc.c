/* `cusim-cc` stands in for nvcc. */
#include "cli/compiler/clang.h"
#include "cli/compiler/compile.h"
#include "cli/compiler/messages.h"
#include "cli/system/files.h"
#include "cli/system/installation.h"
#include "config.h"
#include "sim/options/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void print_help(void) {
    puts("usage: cusim-cc [FLAGS] FILE...\n\n"
         "Compiles .cu, .cpp and .c files, and links objects, into a program that runs on cusim.\n"
         "The flags are nvcc's, in their short and long forms: make NVCC=cusim-cc\n");
    build_print_flags(stdout);
    puts("  --print-toolkit               name a folder that stands in for /usr/local/cuda\n\n"
         "Flags that tune NVIDIA's own tools, such as -Xptxas and -maxrregcount, have no effect.\n"
         "The program runs alone, with its options in " OPTIONS_VARIABLE ", or under `cusim run`.");
}

/* Build systems know nvcc by the words of these lines. */
static void print_version(void) {
    puts("cusim-cc " PACKAGE_VERSION ", a simulator's stand-in for\n"
         "nvcc: NVIDIA (R) Cuda compiler driver\n"
         "Cuda compilation tools, release " CUDA_RELEASE_MAJOR "." CUDA_RELEASE_MINOR
         ", V" CUDA_RELEASE_MAJOR "." CUDA_RELEASE_MINOR ".0");
}

static bool answer_question(const char *word) {
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        print_help();
    else if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0)
        print_version();
    else if (strcmp(word, "--print-toolkit") == 0)
        puts(installation()->toolkit);
    else
        return false;
    return true;
}

/* CMake learns from nvcc -v where the toolkit is, and how to link without nvcc. */
static void describe_toolkit(const Build *build) {
    const char *top = installation()->toolkit;
    fprintf(stderr, "#$ TOP=%s\n#$ PATH=%s/bin\n#$ INCLUDES=\"-I%s/include\"\n", top, top, top);
    fprintf(stderr, "#$ LIBRARIES=\"-L%s/lib64\"\n", top);
    fprintf(stderr, "#$ cusim-ir -arch compute_%u\n", build_architecture(build));
    fprintf(stderr, "ld -L\"%s/lib64\"\n", top);
    fprintf(stderr, "#$ nvcc \"-L%s/lib64\" -lcudadevrt -lcudart_static\n", top);
}

static char *with_extension(const char *path, const char *extension) {
    return format_text("%.*s%s", (int)(path_extension(path) - path), path, extension);
}

static void print_for_make(FILE *stream, const char *path) {
    for (; *path; path++)
        fprintf(stream, "%s%c", *path == '$' ? "$" : strchr(" #", *path) ? "\\" : "", *path);
}

static bool is_listed(const Build *build, const char *path) {
    Words libraries = library_directories();
    char *real = realpath(path, NULL);
    bool listed = true;
    EACH(directory, libraries)
        listed &= !build->dependencies.user_only || !real || !starts_with(real, *directory);
    free(real);
    words_free(&libraries);
    return listed;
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

static void write_rule(const Build *build, const char *target, const Words *inputs) {
    if (!build->dependencies.wanted)
        return;
    char *beside = with_extension(target, ".d");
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

static bool make_from_source(const Build *build, const char *source) {
    char *name = with_extension(path_name(source), build->goal == GOAL_PTX ? ".ptx" : ".o");
    const char *output = build->output && build->goal != GOAL_DEPENDENCIES ? build->output : name;
    Words inputs = {0};
    bool done =
        build->goal == GOAL_PREPROCESSED ? preprocess_source(build, source, build->output, &inputs)
        : build->goal == GOAL_DEPENDENCIES ? preprocess_source(build, source, "/dev/null", &inputs)
                                           : compile_source(build, source, output, &inputs);
    if (done)
        write_rule(build, output, &inputs);
    words_free(&inputs);
    free(name);
    return done;
}

static bool make_from_each_source(const Build *build) {
    size_t sources = 0;
    EACH(file, build->files) {
        Language language = build_language(build, *file);
        if (build->goal == GOAL_PTX && language != LANGUAGE_CUDA)
            fatal("%s is not CUDA source, so it has no PTX", *file);
        sources += language != LANGUAGE_LINKED;
    }
    if (sources == 0)
        fatal("there is no source file to compile");
    if (sources > 1 && build->output)
        fatal("-o names one file, but %zu sources are compiled separately", sources);
    EACH(file, build->files)
        if (build_language(build, *file) != LANGUAGE_LINKED && !make_from_source(build, *file))
            return false;
    return true;
}

static bool archive_objects(const Build *build, const Words *objects, const char *output) {
    Words command = {0};
    remove(output);
    WORDS_ADD(&command, "ar", "rcs", "--", output);
    words_extend(&command, objects);
    return tool_run(build, &command);
}

static bool make_from_all(const Build *build, const char *output) {
    Scratch scratch = scratch_create();
    Words objects = {0}, inputs = {0};
    bool done = compile_files(build, &scratch, &objects, &inputs) &&
                (build->goal == GOAL_ARCHIVE ? archive_objects(build, &objects, output)
                                             : link_objects(build, &objects, output, &inputs));
    if (done)
        write_rule(build, output, &inputs);
    words_free(&objects);
    words_free(&inputs);
    scratch_remove(&scratch);
    return done;
}

/* The runtime links device code when it loads it, so this step of nvcc's has nothing to add. */
static bool make_empty_object(const Build *build, const char *output) {
    Words command = {0};
    WORDS_ADD(&command, installation()->clang, "-c", "-x", "c", "/dev/null", "-o", output);
    return tool_run(build, &command);
}

static void protect_inputs(const Build *build) {
    char *output = build->output ? realpath(build->output, NULL) : NULL;
    EACH(file, build->files) {
        char *input = realpath(*file, NULL);
        if (output && input && strcmp(output, input) == 0)
            fatal("-o %s would overwrite an input file", build->output);
        free(input);
    }
    free(output);
}

static bool make_goal(const Build *build) {
    const char *output = build->output;
    switch (build->goal) {
    case GOAL_PROGRAM:
        return make_from_all(build, output ? output : "a.out");
    case GOAL_ARCHIVE:
        return make_from_all(build, output ? output : "a.a");
    case GOAL_DEVICE_LINK:
        return make_empty_object(build, output ? output : "a_dlink.o");
    default:
        return make_from_each_source(build);
    }
}

static _Noreturn void run_result(const Build *build) {
    Words command = {0};
    words_adopt(&command, absolute_path(build->output ? build->output : "a.out"));
    process_exec(command.items[0], &command, NULL);
}

/* The device comes from the same variable that the program will read. */
static Build read_build(char **arguments) {
    Build build = {.warnings = true};
    Options options;
    Words words = {0};
    Error error;
    words_add_list(&words, (const char *const *)arguments);
    if (!options_from_environment(&options, &error) || !build_take_all(&build, &words, &error))
        fatal("%s", error.text);
    build.gpu = options.device;
    build.checked = build.goal != GOAL_PTX || build.debug;
    build.optimised = build.goal != GOAL_PTX || !build.debug;
    options_free(&options);
    words_free(&words);
    return build;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (answer_question(argv[i]))
            return EXIT_SUCCESS;
    Build build = read_build(argv + (argc > 0));
    if (build.verbose)
        describe_toolkit(&build);
    require_files(&build);
    require_compiler();
    protect_inputs(&build);
    bool done = make_goal(&build);
    if (done && build.run && build.goal == GOAL_PROGRAM)
        run_result(&build);
    build_free(&build);
    return done ? EXIT_SUCCESS : EXIT_CANNOT_RUN;
}
