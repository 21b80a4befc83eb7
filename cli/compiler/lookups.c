#include "cli/compiler/lookups.h"

#include "cli/compiler/clang.h"
#include "cli/system/files.h"
#include "cli/system/installation.h"
#include "cli/system/process.h"
#include "sim/base/users_file.h"

#include <ctype.h>
#include <stdlib.h>

/* A program that holds one of these depends on the clock, or on a file that clang does not list. */
static const char *const untraceable[] = {"__DATE__", "__TIME__", "__TIMESTAMP__",
                                          ".incbin",  "#embed",   "__has_embed"};

static void add_once(Words *words, const char *start, size_t length) {
    char *word = format_text("%.*s", (int)length, start);
    if (words_contain(words, word))
        free(word);
    else
        words_adopt(words, word);
}

/* One missing folder stands for all the names in it. */
static void seek(Origins *origins, const char *directory, const char *name) {
    char *path = *name == '/' ? copy_text(name) : format_text("%s/%s", directory, name);
    for (char *slash = path + strlen(path) - strlen(name) - (*name != '/'); slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (slash != path && !file_exists(path))
            break;
        *slash = '/';
    }
    words_adopt(&origins->sought, path);
}

static void seek_everywhere(Origins *origins, const Words *directories, const Words *names) {
    EACH(directory, *directories)
        EACH(name, *names)
            seek(origins, *directory, *name);
}

static const char *after(const char *line, const char *prefix) {
    return starts_with(line, prefix) ? line + strlen(prefix) : NULL;
}

static void read_search_line(Origins *origins, const char *line, bool in_list, Words *directories) {
    const char *absent = after(line, "ignoring nonexistent directory \"");
    const char *gcc = after(line, "Selected GCC installation: ");
    if (absent)
        add_once(&origins->sought, absent, strlen(absent) - 1);
    else if (gcc) /* a newer one beside it would bring its own C++ library */
        add_once(&origins->sought, gcc, (size_t)(path_name(gcc) - gcc));
    else if (in_list && *line == ' ')
        add_once(directories, line + 1, strlen(line + 1));
}

static Words search_path(Origins *origins, const Words *flags) {
    Words command = {0}, directories = {0};
    for (size_t i = 0; i < flags->count; i++) {
        if (strcmp(flags->items[i], "-include") == 0)
            i++;
        else
            words_add(&command, flags->items[i]);
    }
    WORDS_ADD(&command, "-v", "-E", "/dev/null", "-o", "/dev/null");
    char *report = NULL, *rest = NULL;
    origins->unknown |= process_collect(process_capture(&command), &report) != 0;
    bool in_list = false;
    for (char *line = strtok_r(report, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        in_list |= starts_with(line, "#include ");
        read_search_line(origins, line, in_list, &directories);
    }
    origins->unknown |= !in_list;
    free(report);
    words_free(&command);
    return directories;
}

static bool is_untraceable(const char *text, size_t size) {
    for (size_t i = 0; i < COUNT_OF(untraceable); i++)
        if (memmem(text, size, untraceable[i], strlen(untraceable[i])))
            return true;
    return false;
}

static const char *past_blanks(const char *at) {
    return at + strspn(at, " \t");
}

/* What a source names after each word "include". */
typedef struct Includes {
    Words quoted, bracketed;
    bool computed;      /* #include NAME */
    bool computed_test; /* __has_include(NAME) */
} Includes;

/* Comments and lines that the preprocessor skips are read too. */
static void read_include(Includes *includes, const char *text, const char *word) {
    const char *before = word, *at = word + strlen("include");
    while (before > text && isblank((unsigned char)before[-1]))
        before--;
    at = past_blanks(after(at, "_next") ? after(at, "_next") : at);
    bool is_test = word - text >= 6 && starts_with(word - 6, "__has_") && *at == '(';
    at = is_test ? past_blanks(at + 1) : at;
    size_t length = *at ? strcspn(at + 1, "\">\n") : 0;
    if ((*at == '"' || *at == '<') && length)
        add_once(*at == '"' ? &includes->quoted : &includes->bracketed, at + 1, length);
    else if (is_test)
        includes->computed_test = true;
    else
        includes->computed |= before > text && before[-1] == '#';
}

/* `names` gains what is sought along the search path, and `directories` may have to grow. */
static void scan_file(Origins *origins, const char *path, Words *names, Words *directories) {
    size_t size = 0;
    char *text = file_read(path, &size), *directory = path_directory(path);
    Includes includes = {0};
    for (const char *at = text;
         at && (at = memmem(at, size - (size_t)(at - text), "include", strlen("include"))); at++)
        read_include(&includes, text, at);
    EACH(name, includes.quoted)
        seek(origins, directory, *name);
    words_merge(names, &includes.quoted);
    words_merge(names, &includes.bracketed);
    if (text && is_users_file(path)) {
        origins->unknown |= includes.computed_test || is_untraceable(text, size);
        if (includes.computed)
            add_once(directories, directory, strlen(directory));
    }
    words_free(&includes.quoted);
    words_free(&includes.bracketed);
    free(directory);
    free(text);
}

/* A name that a macro gave is in no directive, but it is the end of the path that was read. */
static void add_names_read(const Origins *origins, const Words *directories, Words *names) {
    EACH(path, origins->read)
        EACH(directory, *directories) {
            const char *rest = after(*path, *directory);
            if (rest && (*rest == '/' || rest[-1] == '/'))
                add_once(names, rest + strspn(rest, "/"), strlen(rest + strspn(rest, "/")));
        }
}

/* Flags may name files too, as -include and -fsanitize-ignorelist= do. */
static void scan_flags(Origins *origins, const Words *command, Words *names) {
    for (size_t i = 1; i < command->count; i++) {
        const char *flag = command->items[i], *previous = command->items[i - 1];
        const char *value = starts_with(flag, "-f") ? strchr(flag, '=') : NULL;
        origins->unknown |= is_untraceable(flag, strlen(flag)) || strstr(flag, "__has_include");
        if (value && file_exists(value + 1))
            words_add(&origins->sought, value + 1);
        if (strcmp(previous, "-include") == 0 || strcmp(previous, "-imacros") == 0) {
            seek(origins, ".", flag);
            add_once(names, flag, strlen(flag));
        }
    }
}

void note_header_lookups(Origins *origins, const Words *command) {
    Words directories = search_path(origins, command), names = {0};
    scan_flags(origins, command, &names);
    EACH(path, origins->read)
        scan_file(origins, *path, &names, &directories);
    add_names_read(origins, &directories, &names);
    seek_everywhere(origins, &directories, &names);
    words_free(&names);
    words_free(&directories);
}

static void add_pieces(Words *pieces, const char *text, const char *separators) {
    for (const char *at = text; at && *at; at += strspn(at, separators)) {
        words_adopt(pieces, format_text("%.*s", (int)strcspn(at, separators), at));
        at += strcspn(at, separators);
    }
}

/* The linker's own words, without the -Wl and -Xlinker that carry them. */
static Words linker_words(const Words *flags) {
    Words words = {0};
    EACH(flag, *flags)
        if (after(*flag, "-Wl,"))
            add_pieces(&words, after(*flag, "-Wl,"), ",");
        else if (strcmp(*flag, "-Xlinker") != 0)
            words_add(&words, *flag);
    return words;
}

static Words library_path(const Words *words) {
    Words directories = {0};
    bool follows = false;
    EACH(word, *words) {
        const char *directory = follows ? *word : after(*word, "-L");
        follows = directory && !*directory;
        if (directory && *directory)
            words_add(&directories, directory);
    }
    add_pieces(&directories, getenv("LIBRARY_PATH"), ":");
    WORDS_ADD(&directories, "/usr/lib", "/usr/local/lib");
    return directories;
}

static void note_linked(Origins *origins, const char *path, Words *names, Words *directories) {
    const char *name = path_name(path);
    /* The program loads these by name when it starts, in whichever version is installed. */
    bool is_ours = starts_with(path, installation()->libraries) && starts_with(name, "libcusim");
    if (!is_ours && !(strstr(name, ".so.") && !is_users_file(path)))
        add_once(&origins->read, path, strlen(path));
    if (!starts_with(name, "lib") || strstr(name, ".so."))
        return;
    words_adopt(names, path_with_extension(name, ".so"));
    words_adopt(names, path_with_extension(name, ".a"));
    if (name > path + 1)
        add_once(directories, path, (size_t)(name - path - 1));
}

/* The rule ends with a line "FILE:" for each file. */
void note_library_lookups(Origins *origins, const Words *flags, const char *rule,
                          const char *scratch) {
    Words lines = {0}, names = {0}, words = linker_words(flags), directories = library_path(&words);
    origins->unknown |= !file_read_lines(rule, &lines);
    EACH(line, lines) {
        char *last = *line + strlen(*line) - 1;
        if (*last != ':' || starts_with(*line, scratch))
            continue;
        *last = '\0';
        note_linked(origins, *line, &names, &directories);
    }
    EACH(word, words) {
        if (after(*word, "-l:"))
            words_add(&names, after(*word, "-l:"));
        if (**word == '@') /* the rule leaves out the linker's options files */
            words_add(&origins->sought, *word + 1);
    }
    words_free(&words);
    seek_everywhere(origins, &directories, &names);
    words_free(&directories);
    words_free(&names);
    words_free(&lines);
}
