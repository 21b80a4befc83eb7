#include "cli/editor.h"

#include "cli/compiler/clang.h"
#include "cli/compiler/lists.h"
#include "cli/system/files.h"
#include "cli/system/installation.h"
#include "sim/options/options.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

/* The flags that decide how a source parses. clangd's version need not be our clang's. */
static const char *const parsing[] = {
    "-D",      "-U",    "-W",    "-I",      "-std=",        "--cuda-",  "-nocuda", "-fopenmp",
    "-march=", "-mavx", "-msse", "-iquote", "-ftemplate-d", "-pthread", "-fno-exc"};

/* Each of CMake's commands for nvcc begins with some of these. A `*` is a value in the same word.
 */
static const char *const foreign[] = {"-forward-unknown*",
                                      "--generate-code*",
                                      "-gencode*",
                                      "-arch*",
                                      "--gpu-*",
                                      "-code*",
                                      "-rdc*",
                                      "-dc",
                                      "--relocatable*",
                                      "-Xcompiler*",
                                      "-Xptxas*",
                                      "-Xcudafe*",
                                      "-Xfatbin*",
                                      "--compiler-*",
                                      "--ptxas-*",
                                      "-ccbin*",
                                      "--options-file*",
                                      "--expt-*",
                                      "--extended-*",
                                      "--use_fast_math",
                                      "-use_fast_math",
                                      "--default-stream*",
                                      "-lineinfo",
                                      "--generate-line-info",
                                      "-G",
                                      "-src-in-ptx",
                                      "-maxrregcount*",
                                      "--maxrregcount*",
                                      "--threads*",
                                      "-x"};

static bool decides_parsing(const char *flag) {
    for (size_t i = 0; i < COUNT_OF(parsing); i++)
        if (starts_with(flag, parsing[i]))
            return true;
    return false;
}

/* A .clangd file has no working directory. */
static char *anchored(const char *flag, const char *value) {
    bool is_path = !is_one_of(flag, "-x -D -U") && file_exists(value);
    return is_path ? absolute_path(value) : copy_text(value);
}

static json_t *editor_flags(const Build *build, Language language) {
    Words all = clang_command(build, language, HOST);
    if (language == LANGUAGE_CUDA) {
        words_add(&all, "-include");
        words_adopt(&all, format_text("%s/cuda_runtime.h", installation()->headers));
    }
    words_extend(&all, &build->search);
    json_t *flags = json_array();
    for (size_t i = 1; i < all.count; i++) {
        const char *flag = all.items[i], *value = all.items[i + 1];
        bool is_pair =
            is_one_of(flag, "-x -D -U -I -isystem -include -iquote -idirafter -imacros -Xclang");
        i += is_pair;
        if (strcmp(flag, "-Xclang") == 0 ? !starts_with(value, "-target-sdk-version")
                                         : !is_pair && !decides_parsing(flag))
            continue;
        char *second = is_pair ? anchored(flag, value) : NULL;
        json_array_append_new(flags, json_string_nocheck(flag));
        if (second)
            json_array_append_new(flags, json_string_nocheck(second));
        free(second);
    }
    words_free(&all);
    return flags;
}

/* JSON is YAML, and quotes whatever a path or a macro holds. */
static void print_json(const char *key, json_t *value, size_t format) {
    fputs(key, stdout);
    if (json_dumpf(value, stdout, format | JSON_ENCODE_ANY) != 0)
        fatal("clangd reads only UTF-8, and a path or a flag is in another encoding");
    putchar('\n');
    json_decref(value);
}

void print_clangd_config(const Build *build) {
    json_t *removed = json_array();
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        json_array_append_new(removed, json_string(foreign[i]));
    puts("# From cusim-cc --print-clangd-config\nIf:\n  PathMatch: .*\\.cuh?\nCompileFlags:");
    print_json("  Compiler: ", json_string_nocheck(installation()->clang), 0);
    print_json("  Remove: ", removed, 0);
    print_json("  Add: ", editor_flags(build, LANGUAGE_CUDA), 0);
}

static Words words_of(const json_t *entry, Error *error) {
    Words words = {0};
    const char *line = json_string_value(json_object_get(entry, "command"));
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; json_is_string(json_array_get(arguments, i)); i++)
        words_add(&words, json_string_value(json_array_get(arguments, i)));
    if (!arguments && line && !words_split(&words, line, error))
        fatal("%s", error->text);
    return words;
}

/* Other compilers' entries stay as they are. */
static void translate_entry(json_t *entry, const Device *gpu) {
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    const char *file = json_string_value(json_object_get(entry, "file"));
    Error error;
    Words words = words_of(entry, &error);
    if (!directory || !file || !words.count)
        fatal("an entry of the compilation database lacks its directory, file or command");
    if (is_one_of(path_name(words.items[0]), "cusim-cc nvcc")) {
        Build build = {.gpu = gpu};
        if (chdir(directory) != 0)
            fatal("cannot enter %s: %s", directory, strerror(errno));
        if (!build_take_all(&build, &(Words){words.items + 1, words.count - 1, 0}, &error))
            fatal("the command for %s: %s", file, error.text);
        Language language = build_language(&build, file);
        json_t *arguments = editor_flags(&build, language ? language : LANGUAGE_CUDA);
        json_array_insert_new(arguments, 0, json_string_nocheck(installation()->clang));
        json_array_append_new(arguments, json_string("-c"));
        json_array_append_new(arguments, json_string(file));
        json_object_set_new(entry, "arguments", arguments);
        json_object_del(entry, "command");
        build_free(&build);
    }
    words_free(&words);
}

void print_compile_commands(const Build *build) {
    if (build->files.count != 1)
        fatal("--print-compile-commands takes one file, such as build/compile_commands.json");
    json_error_t error;
    json_t *entries = json_load_file(build->files.items[0], 0, &error);
    if (!json_is_array(entries))
        fatal("cannot read %s as a compilation database: %s", build->files.items[0],
              entries ? "it is no list" : error.text);
    for (size_t i = 0; i < json_array_size(entries); i++)
        translate_entry(json_array_get(entries, i), build->gpu);
    print_json("", entries, JSON_INDENT(2));
}
