/* Reads nvcc's flags, and those of gcc that nvcc hands on, into a Build. */
#include "cli/compiler/build.h"

#include "cli/system/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_OPTIONS_FILE = 16 };

/* One use of a flag. An action that refuses it fills in the error. */
typedef struct Use {
    Build *build;
    const char *name, *value;
    const char *argument; /* from the flag's row */
    Error *error;
} Use;

typedef struct Flag {
    const char *short_name, *long_name, *value;
    void (*action)(Use use);
    const char *argument, *help;
} Flag;

static void replace(char **field, const char *value) {
    free(*field);
    *field = copy_text(value);
}

static bool is_one_of(const char *word, const char *choices) {
    size_t length = strlen(word);
    for (const char *at = choices; length && (at = strstr(at, word)); at++)
        if ((at == choices || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool expect(Use use, const char *choices) {
    return is_one_of(use.value, choices) ||
           fail(use.error, "%s takes one of: %s; not '%s'", use.name, choices, use.value);
}

static bool is_true(Use use) {
    return expect(use, "true false") && strcmp(use.value, "true") == 0;
}

/* nvcc's lists are separated by commas or spaces, and a backslash keeps a comma. */
static Words list_of(Use use) {
    char *line = copy_text(use.value);
    for (char *at = line; *at; at++)
        if (*at == ',' && (at == line || at[-1] != '\\'))
            *at = ' ';
    Words list = {0};
    words_split(&list, line, use.error);
    free(line);
    return list;
}

static void ignore(Use use) {
    (void)use;
}

static void refuse(Use use) {
    fail(use.error, "%s", use.argument);
}

/* clang-format off */
static void goal_objects(Use use) { use.build->goal = GOAL_OBJECTS; }
static void goal_device_link(Use use) { use.build->goal = GOAL_DEVICE_LINK; }
static void goal_archive(Use use) { use.build->goal = GOAL_ARCHIVE; }
static void goal_ptx(Use use) { use.build->goal = GOAL_PTX; }
static void goal_preprocessed(Use use) { use.build->goal = GOAL_PREPROCESSED; }
static void set_output(Use use) { replace(&use.build->output, use.value); }
static void set_relocatable(Use use) { use.build->relocatable = is_true(use); }
static void set_shared(Use use) { use.build->shared = true; }
static void set_run(Use use) { use.build->run = true; }
static void set_debug(Use use) { use.build->debug = true; }
static void set_verbose(Use use) { use.build->verbose = true; }
static void set_dependency_file(Use use) { replace(&use.build->dependencies.file, use.value); }
static void set_dependency_target(Use use) { replace(&use.build->dependencies.target, use.value); }
static void set_dependency_phony(Use use) { use.build->dependencies.phony = true; }
static void add_common(Use use) { words_add(&use.build->common, use.argument); }
static void add_include(Use use) { WORDS_ADD(&use.build->search, "-include", use.value); }

/* clang-format on */

static void goal_relocatable(Use use) {
    goal_objects(use);
    use.build->relocatable = true;
}

static void want_dependencies(Use use) {
    use.build->dependencies.wanted = true;
    use.build->dependencies.user_only = use.argument != NULL;
}

static void goal_dependencies(Use use) {
    want_dependencies(use);
    use.build->goal = GOAL_DEPENDENCIES;
}

static void set_language(Use use) {
    if (expect(use, "cu c++ c"))
        use.build->language = !use.value[1]         ? LANGUAGE_C
                              : use.value[1] == 'u' ? LANGUAGE_CUDA
                                                    : LANGUAGE_CXX;
}

static void set_standard(Use use) {
    if (strstr(use.value, "++")) /* a standard of C, as in gcc's -std=c99, changes nothing */
        replace(&use.build->standard, use.value);
}

static void set_level(Use use) {
    if (!isdigit((unsigned char)*use.value) && !expect(use, "0 1 2 3 s z g fast"))
        return;
    replace(&use.build->level, is_one_of(use.value, "0 1 2")   ? use.value
                               : is_one_of(use.value, "s z g") ? "2"
                                                               : "3");
}

static void add_debugging(Use use) {
    words_add(&use.build->host, "-g");
    if (!use.build->level)
        replace(&use.build->level, "0");
}

static bool holds(const char *directory, const char *file) {
    char *path = format_text("%s/%s", directory, file);
    bool held = file_exists(path);
    free(path);
    return held;
}

/* Makefiles name the toolkit's headers, which would hide ours if NVIDIA's are installed. */
static void add_directory(Use use) {
    if (!holds(use.value, "cuda_runtime_api.h"))
        WORDS_ADD(&use.build->search, use.argument, use.value);
}

static void add_macro(Use use) {
    static const char *const reserved[] = {"_", "NDEBUG", "CUDA_", "CUSIM_"};
    Words *flags = &use.build->search;
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (starts_with(use.value, reserved[i]))
            flags = &use.build->common;
    WORDS_ADD(flags, use.argument, use.value);
}

static void add_library_path(Use use) {
    words_adopt(&use.build->linker, format_text("-L%s", use.value));
}

/* What cusim has of NVIDIA's libraries is in libcusim. The rest fails at its header. */
static void add_libraries(Use use) {
    static const char built_in[] =
        "cuda cudart cudart_static cudadevrt culibos cublas cublas_static cublasLt curand "
        "curand_static nvToolsExt nvtx3interop cufft cusparse cusolver cudnn nvrtc cusim";
    Words names = list_of(use);
    EACH(name, names) {
        if (is_one_of(*name, "gomp omp"))
            use.build->openmp = true;
        else if (!is_one_of(*name, built_in))
            words_adopt(&use.build->linker, format_text("-l%s", *name));
    }
    words_free(&names);
}

static void add_architecture(Use use) {
    const char *name = strstr(use.value, "arch=") ? strstr(use.value, "arch=") + 5 : use.value;
    const char *number = name + strcspn(name, "_");
    if (*number && isdigit((unsigned char)number[1]))
        PUSH(use.build->architectures, (unsigned)strtoul(number + 1, NULL, 10));
    else if (!is_one_of(name, "native all all-major"))
        fail(use.error, "%s names no architecture such as sm_90: '%s'", use.name, use.value);
}

static void set_contraction(Use use) {
    words_add(&use.build->device, is_true(use) ? "-ffp-contract=fast" : "-ffp-contract=off");
}

static void set_default_stream(Use use) {
    if (expect(use, "legacy null per-thread") && strcmp(use.value, "per-thread") == 0)
        words_add(&use.build->common, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

static void add_linker_flags(Use use) {
    Words flags = list_of(use);
    EACH(flag, flags)
        WORDS_ADD(&use.build->linker, "-Xlinker", *flag);
    words_free(&flags);
}

static void add_host_flag(Build *build, const char *flag) {
    if (starts_with(flag, "-fopenmp")) {
        build->openmp = true;
    } else if (starts_with(flag, "-Wl,") || is_one_of(flag, "-rdynamic -pie -no-pie -s")) {
        words_add(&build->linker, flag);
    } else if (!starts_with(flag, "-Werror")) {
        words_add(&build->host, flag);
        build->warnings |= starts_with(flag, "-W") && !starts_with(flag, "-Wno-");
        if (starts_with(flag, "-f") || starts_with(flag, "--"))
            words_add(&build->linker, flag);
    }
}

/* The host's preprocessor also reads device code, so flags for it count for both. */
static void add_host_flags(Use use) {
    Words flags = list_of(use);
    for (size_t i = 0; i < flags.count && !*use.error->text;) {
        const char *flag = flags.items[i];
        bool is_ours = (flag[0] == '-' && flag[1] && strchr("DUILlOM", flag[1])) ||
                       starts_with(flag, "-std=") ||
                       is_one_of(flag, "-g -shared -isystem -include");
        int used = is_ours ? build_take(use.build, flags.items + i, use.error) : 0;
        if (used == 0)
            add_host_flag(use.build, flag);
        i += used > 0 ? (size_t)used : 1;
    }
    words_free(&flags);
}

static void read_options_file(Use use) {
    static unsigned depth;
    Words words = {0};
    char *text = file_read(use.value, NULL);
    if (!text)
        fail(use.error, "cannot read %s: %s", use.value, strerror(errno));
    else if (depth == DEEPEST_OPTIONS_FILE)
        fail(use.error, "%s: options files nest more than %d deep", use.value,
             DEEPEST_OPTIONS_FILE);
    else if (words_split(&words, text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), use.error)) {
        depth++;
        build_take_all(use.build, &words, use.error);
        depth--;
    }
    words_free(&words);
    free(text);
}

static const Flag table[] = {
#define FLAG(...) {__VA_ARGS__},
#include "cli/compiler/flags.def"
#undef FLAG
};

#define EACH_OPTION(flag) for (const Flag *flag = table; flag < table + COUNT_OF(table); flag++)

static bool has_name(const char *word, size_t length, const char *name) {
    return strlen(name) == length && strncmp(word, name, length) == 0;
}

/* Finds the flag, and its value if that is in the same word: after "=", or as in -O3 and -lm. */
static const Flag *flag_in(const char *word, const char **value) {
    size_t length = strcspn(word, "=");
    EACH_OPTION(flag)
        if (has_name(word, length, flag->short_name) || has_name(word, length, flag->long_name)) {
            *value = word[length] ? word + length + 1 : NULL;
            return flag;
        }
    bool may_join = word[1] && (strchr("IDULlO", word[1]) || starts_with(word, "-isystem") ||
                                (word[1] == 't' && isdigit((unsigned char)word[2])));
    EACH_OPTION(flag)
        if (may_join && flag->value && starts_with(word, flag->short_name)) {
            *value = word + strlen(flag->short_name);
            return flag;
        }
    return NULL;
}

static bool is_host_flag(const char *word) {
    return (word[1] && strchr("fWmg", word[1])) ||
           is_one_of(word, "-pthread -pedantic -pipe -rdynamic -pie -no-pie -pg -s");
}

/* gcc's -O and -Werror take no value; nvcc's do. */
static bool stands_alone(char *const *words) {
    if (strcmp(words[0], "-O") == 0)
        return !words[1] || !isdigit((unsigned char)*words[1]) || words[1][1];
    return strcmp(words[0], "-Werror") == 0 &&
           (!words[1] || *words[1] == '-' || strpbrk(words[1], "./"));
}

int build_take(Build *build, char *const *words, Error *error) {
    const char *word = words[0];
    Use use = {.build = build, .error = error};
    *error->text = '\0';
    if (*word != '-') {
        words_add(&build->files, word);
        return 1;
    }
    const Flag *flag = flag_in(word, &use.value);
    if (!flag) {
        if (!is_host_flag(word))
            return 0;
        add_host_flag(build, word);
        return 1;
    }
    if (stands_alone(words))
        use.value = word[1] == 'O' ? "1" : "all-warnings";
    bool separate = flag->value && !use.value;
    use.value = separate ? words[1] : use.value;
    use.name = flag->short_name;
    use.argument = flag->argument;
    if (flag->value && !use.value)
        fail(error, "%s needs a value: %s %s", word, word, flag->value);
    else if (!flag->value && use.value)
        fail(error, "%s takes no value", use.name);
    else
        flag->action(use);
    return *error->text ? -1 : 1 + separate;
}

bool build_take_all(Build *build, const Words *words, Error *error) {
    for (size_t i = 0; i < words->count;) {
        int used = build_take(build, words->items + i, error);
        if (used == 0)
            fail(error, "unknown option '%s'; --help lists the options", words->items[i]);
        if (used <= 0)
            return false;
        i += (size_t)used;
    }
    return true;
}

bool is_linker_input(const char *file) {
    return is_one_of(path_extension(file), ".o .a .so .obj .lib") ||
           strstr(path_name(file), ".so.");
}

Language build_language(const Build *build, const char *file) {
    const char *extension = path_extension(file);
    if (is_linker_input(file))
        return LANGUAGE_LINKED;
    if (build->language != LANGUAGE_LINKED)
        return build->language;
    return is_one_of(extension, ".cu .CU")                      ? LANGUAGE_CUDA
           : is_one_of(extension, ".cpp .cc .cxx .c++ .C .CPP") ? LANGUAGE_CXX
           : is_one_of(extension, ".c")                         ? LANGUAGE_C
                                                                : LANGUAGE_LINKED;
}

unsigned build_architecture(const Build *build) {
    unsigned own = device_architecture(build->gpu), best = 0;
    EACH(named, build->architectures)
        if (*named <= own && *named > best)
            best = *named;
    return best ? best : own;
}

void build_print_flags(FILE *stream) {
    EACH_OPTION(flag) {
        char *usage = format_text("%s %s", flag->short_name, flag->value ? flag->value : "");
        if (flag->help)
            fprintf(stream, "  %-29s %s\n", usage, flag->help);
        free(usage);
    }
}

void build_free(Build *build) {
    Words *lists[] = {&build->files, &build->search, &build->common,
                      &build->host,  &build->device, &build->linker};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        words_free(lists[i]);
    free(build->output);
    free(build->standard);
    free(build->level);
    free(build->architectures.items);
    free(build->dependencies.file);
    free(build->dependencies.target);
    *build = (Build){0};
}
