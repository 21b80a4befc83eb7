#include "cli/compiler/fixups.h"

#include "cli/compiler/tokens.h"
#include "sim/options/words.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct ErrorPlace {
    EditedFile *file; /* null if it is in none of the files */
    const char *at;
} ErrorPlace;

typedef struct Diagnostic {
    const char *message;
    ErrorPlace place;
    ErrorPlace namesake; /* where one of its notes points at another declaration of the same name */
} Diagnostic;

/* Goes back from a place to just after one of these characters. */
static const char *back_to(ErrorPlace place, const char *stops) {
    const char *at = place.at;
    while (at > place.file->text && !strchr(stops, at[-1]))
        at--;
    return at;
}

/* nvcc runs no constructor for `__shared__ T a, b;`. A struct of its own gives the names' types. */
static void skip_constructors(const Diagnostic *error) {
    const char *name = error->place.at, *start = back_to(error->place, ";{}\n");
    const char *end = strchrnul(name, ';');
    if (!find_token(start, name, "__shared__") || find_token(name, end, "="))
        return;
    char *type = format_text("%.*s_and_others", (int)word_length(name), name);
    Words parts = {0};
    WORDS_ADD(&parts, "struct ", type, " {");
    for (const char *at = start; at < end; at += token_length(at))
        if (!is_token(at, "__shared__") && !is_token(at, "static"))
            words_adopt(&parts, format_text("%.*s", (int)token_length(at), at));
    words_add(&parts, "; }");
    int depth = 0;
    bool expects_name = true;
    for (const char *at = name; at < end; at += token_length(at)) {
        int length = (int)word_length(at);
        if (expects_name && length)
            words_adopt(&parts, format_text("; CUSIM_RAW_SHARED(%s, %.*s)", type, length, at));
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        expects_name = (expects_name && !length) || (*at == ',' && !depth);
    }
    edit_replace(error->place.file, start, end, words_interleave(&parts, ""));
    words_free(&parts);
    free(type);
}

enum { HOST = 1, DEVICE = 2, GLOBAL = 4 };

static const char *const qualifiers[] = {"__host__", "__device__", "__global__"};

static unsigned qualifiers_between(const char *start, const char *end) {
    unsigned set = 0;
    for (unsigned i = 0; i < COUNT_OF(qualifiers); i++)
        set |= memmem(start, (size_t)(end - start), qualifiers[i], strlen(qualifiers[i])) ? 1u << i
                                                                                          : 0;
    return set;
}

static unsigned qualifiers_of(ErrorPlace name) {
    return qualifiers_between(back_to(name, ";{}"), name.at);
}

/* The start of `Outer<T>::` before a function's name. */
static const char *start_of_scope(ErrorPlace name) {
    const char *at = name.at;
    for (int depth = 0; at > name.file->text; at--) {
        char before = at[-1];
        bool in_scope = before == '>' && *at == ':';
        if (!depth && !in_scope && !is_word_character(before) && !strchr(":~", before))
            break;
        depth += (before == '>') - (before == '<');
    }
    return at;
}

static void qualify(ErrorPlace name, unsigned wanted) {
    unsigned missing = wanted & ~qualifiers_of(name);
    if (missing)
        edit_insert(name.file, start_of_scope(name),
                    wanted & HOST ? "__host__ __device__ " : "__device__ ");
}

/* nvcc gives a function the qualifiers of all its declarations; clang wants them on each. */
static void share_qualifiers(const Diagnostic *error) {
    if (!error->namesake.file)
        return;
    unsigned wanted = qualifiers_of(error->place) | qualifiers_of(error->namesake) |
                      qualifiers_between(error->message, strchr(error->message, '\0'));
    if (wanted & GLOBAL || !(wanted & DEVICE))
        return;
    qualify(error->place, wanted);
    qualify(error->namesake, wanted);
}

/* `int a[n] = {0};` is gcc's. clang points at the size. */
static void clear_array(const Diagnostic *error) {
    const char *name = strchrnul(back_to(error->place, ";{},"), '['),
               *text = error->place.file->text;
    const char *equals = strchr(error->place.at, '=');
    const char *end = equals ? equals + 1 + strspn(equals + 1, " \t{}0.f") : NULL;
    if (!end || *end != ';')
        return;
    while (name > text && is_word_character(name[-1]))
        name--;
    int length = (int)word_length(name);
    edit_replace(
        error->place.file, equals, end,
        format_text("; __builtin_memset(%.*s, 0, sizeof %.*s)", length, name, length, name));
}

/* nvcc ignores a `#pragma unroll` that it cannot follow. clang points at it, or just past it. */
static void drop_pragma(const Diagnostic *error) {
    ErrorPlace place = error->place;
    const char *line = back_to(place, "\n");
    if (*skip_space(line) == '#' && isalpha((unsigned char)*place.at) &&
        !is_token(place.at, "unroll"))
        return; /* nvcc too refuses a count that is no constant */
    if (*skip_space(line) != '#') {
        while (place.at > place.file->text && strchr(SPACE, place.at[-1]))
            place.at--;
        line = back_to(place, "\n");
    }
    const char *end = strchrnul(line, '\n');
    if (*skip_space(line) == '#' && find_token(line, end, "pragma") &&
        find_token(line, end, "unroll"))
        edit_blank(place.file, line, end);
}

/* `main()` without a type is C's. */
static void declare_main(const Diagnostic *error) {
    ErrorPlace name = error->place;
    const char *line = back_to(name, ";}#");
    if (is_token(name.at, "main") && !find_token(line, name.at, "int") &&
        !find_token(line, name.at, "void"))
        edit_insert(name.file, name.at, "int ");
}

/* `kernel<<<{x, y}, 32>>>` */
static void name_dimensions(const Diagnostic *error) {
    ErrorPlace brace = error->place;
    const char *start = back_to(brace, ";");
    size_t length = (size_t)(brace.at - start);
    if (*brace.at == '{' && memmem(start, length, "<<<", 3) && !memmem(start, length, ">>>", 3) &&
        !is_word_character(brace.at[-1]))
        edit_insert(brace.file, brace.at, "dim3");
}

/* The templates of texture and surface references are in our namespace, to leave the names free. */
static void qualify_template(const Diagnostic *error) {
    ErrorPlace name = error->place;
    if ((is_token(name.at, "texture") || is_token(name.at, "surface")) &&
        *skip_space(name.at + word_length(name.at)) == '<' &&
        (name.at == name.file->text || name.at[-1] != ':'))
        edit_insert(name.file, name.at, "__cusim::");
}

/*
 * Each looks at the source where an error points. clang's wording is consulted only where a true
 * mistake would look the same; if that wording changes, the error is shown and nothing is altered.
 */
static const struct {
    void (*fix)(const Diagnostic *error);
    const char *wording;
} fixups[] = {
    {drop_pragma, ""},
    {declare_main, ""},
    {name_dimensions, ""},
    {qualify_template, ""},
    {skip_constructors, "initialization"},
    {share_qualifiers, "cannot overload"},
    {share_qualifiers, "does not match any declaration"},
    {clear_array, "variable-sized object"},
};

/* Where a line "FILE:LINE:COLUMN: ..." points. */
static ErrorPlace place_of(const SourceFiles *files, const char *message) {
    EACH(file, *files) {
        size_t length = strlen(file->name);
        if (!starts_with(message, file->name) || message[length] != ':')
            continue;
        char *rest = NULL;
        unsigned long line = strtoul(message + length + 1, &rest, 10);
        unsigned long column = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
        const char *at = file->text;
        while (line-- > 1 && *at)
            at += length_through(at, 0, "\n");
        if (column)
            return (ErrorPlace){file, at + strnlen(at, column - 1)};
    }
    return (ErrorPlace){0};
}

/* A constructor's note may point at its class instead. */
static bool is_namesake(ErrorPlace note, ErrorPlace error) {
    size_t length = token_length(error.at);
    return note.file && token_length(note.at) == length && !memcmp(note.at, error.at, length) &&
           !strchr("{:", *skip_space(note.at + length));
}

void find_fixups(const SourceFiles *files, const char *messages) {
    VECTOR(Diagnostic) errors = {0};
    char *lines = copy_text(messages), *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        ErrorPlace place = place_of(files, line);
        Diagnostic *last = errors.count ? &errors.items[errors.count - 1] : NULL;
        if (place.file && strstr(line, ": error: "))
            PUSH(errors, (Diagnostic){strstr(line, ": error: "), place, {0}});
        else if (last && !last->namesake.file && is_namesake(place, last->place))
            last->namesake = place;
    }
    EACH(error, errors)
        for (size_t i = 0; i < COUNT_OF(fixups); i++)
            if (strstr(error->message, fixups[i].wording))
                fixups[i].fix(error);
    free(errors.items);
    free(lines);
}
