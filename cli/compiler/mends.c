#include "cli/compiler/mends.h"

#include "cli/compiler/tokens.h"
#include "sim/options/words.h"

#include <ctype.h>
#include <stdlib.h>

/* The length of three such brackets with any space between them, or 0. */
static size_t brackets_length(const char *at, char bracket) {
    size_t length = 0;
    for (int i = 0; i < 3; i++) {
        length += i ? strspn(at + length, SPACE) : 0;
        if (at[length++] != bracket)
            return 0;
    }
    return length;
}

/* Moves the spaces behind the brackets. */
static bool close_up(char *at, size_t length) {
    char bracket = *at, *to = at + length;
    for (char *from = to; from-- > at;)
        if (*from != bracket)
            *--to = *from;
    memset(at, bracket, 3);
    return length > 3;
}

bool join_launch_brackets(char *text) {
    bool changed = false, in_launch = false, after_operator = false;
    for (char *at = text; *at;) {
        size_t length = brackets_length(at, in_launch ? '>' : '<');
        /* `operator<< <T>` opens no launch, and only the arguments follow the end of one. */
        if (length &&
            (in_launch ? at[length + strspn(at + length, SPACE)] != '>' : !after_operator)) {
            changed |= close_up(at, length);
            in_launch = !in_launch;
        } else {
            length = token_length(at);
        }
        in_launch &= *at != ';';
        if (!isspace((unsigned char)*at))
            after_operator = length == strlen("operator") && starts_with(at, "operator");
        at += length;
    }
    return changed;
}

/* Replaces text[start, end). A mend that does not understand the source leaves `with` null. */
typedef struct Edit {
    const char *start, *end;
    char *with;
} Edit;

typedef VECTOR(Edit) Edits;

static Edit insertion(const char *at, const char *text) {
    return (Edit){at, at, copy_text(text)};
}

static Edit blank(const char *start, const char *end) {
    char *spaces = format_text("%.*s", (int)(end - start), start);
    for (char *at = spaces; *at; at++)
        *at = *at == '\n' ? '\n' : ' ';
    return (Edit){start, end, spaces};
}

/* The last such word that begins in the statement which holds `at`, and not after it; or null. */
static const char *earlier_in_statement(const char *text, const char *at, const char *word) {
    while (at > text && !starts_with(at, word) && *at != ';')
        at--;
    return starts_with(at, word) ? at : NULL;
}

/* `__shared__ T a, b;` becomes raw bytes and a reference for each name: nothing constructs them. */
static Edit skip_constructors(const char *text, const char *name) {
    const char *start = earlier_in_statement(text, name, "__shared__"), *end = strchr(name, ';');
    if (!start || !end || memchr(name, '=', (size_t)(end - name)))
        return (Edit){0};
    const char *members = start + strlen("__shared__");
    char *type = format_text("%.*s_members", (int)word_length(name), name);
    char *bytes = format_text("%.*s_bytes", (int)word_length(name), name);
    Words parts = {0};
    words_adopt(&parts, format_text("struct %s {%.*s; };", type, (int)(end - members), members));
    words_adopt(&parts, format_text("__shared__ __align__(alignof(%s)) char %s[sizeof(%s)]", type,
                                    bytes, type));
    int depth = 0;
    bool expects_name = true;
    for (const char *at = name; at < end; at += token_length(at)) {
        int length = (int)word_length(at);
        if (expects_name && length)
            words_adopt(&parts, format_text("; auto &%.*s = ((%s *)%s)->%.*s", length, at, type,
                                            bytes, length, at));
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        expects_name = (expects_name && !length) || (*at == ',' && !depth);
    }
    Edit edit = {start, end, words_interleave(&parts, " ")};
    words_free(&parts);
    free(bytes);
    free(type);
    return edit;
}

/* The launch gives the size of `extern __shared__ float a[256]`. */
static Edit drop_size(const char *text, const char *qualifier) {
    (void)text;
    const char *end = strchrnul(qualifier, ';');
    for (const char *at = qualifier + 1; at < end; at++)
        if (*at == '[' && at[-1] != ']' && at[1 + strspn(at + 1, SPACE)] != ']' && strchr(at, ']'))
            return blank(at + 1, strchr(at, ']'));
    return (Edit){0};
}

/* `__device__ __shared__` means `__shared__`. */
static Edit drop_device(const char *text, const char *at) {
    const char *shared = strstr(at, "__shared__");
    bool is_shared = earlier_in_statement(text, at, "__shared__") ||
                     (shared && !memchr(at, ';', (size_t)(shared - at)));
    return is_shared && starts_with(at, "__device__") ? blank(at, at + word_length(at)) : (Edit){0};
}

/* nvcc gives a function the qualifiers of all its declarations; clang wants them on each. */
static Edit qualify_function(const char *text, const char *name) {
    for (int depth = 0; name > text; name--) {
        char before = name[-1];
        bool in_scope = before == '>' && *name == ':';
        if (!depth && !in_scope && !is_word_character(before) && !strchr(":~", before))
            break;
        depth += (before == '>') - (before == '<');
    }
    return insertion(name, "__host__ __device__ ");
}

/* nvcc ignores a `#pragma unroll` that no loop follows. */
static Edit drop_pragma(const char *text, const char *statement) {
    const char *pragma = earlier_in_statement(text, statement, "#");
    return pragma ? blank(pragma, strchrnul(pragma, '\n')) : (Edit){0};
}

static Edit declare_main(const char *text, const char *name) {
    (void)text;
    return starts_with(name, "main") ? insertion(name, "int ") : (Edit){0};
}

/* `int a[n] = {0};` is gcc's. clang points at the size. */
static Edit clear_array(const char *text, const char *size) {
    const char *open = earlier_in_statement(text, size, "["), *equals = strchr(size, '=');
    const char *end = equals ? equals + 1 + strspn(equals + 1, SPACE "{}0.f") : NULL;
    if (!open || !end || *end != ';' || memchr(equals, '\n', (size_t)(end - equals)))
        return (Edit){0};
    const char *name = open;
    while (name > text && is_word_character(name[-1]))
        name--;
    int length = (int)(open - name);
    return (Edit){equals, end,
                  format_text("; memset(%.*s, 0, sizeof %.*s)", length, name, length, name)};
}

/* The templates of texture and surface references are in our namespace, to leave the names free. */
static Edit qualify_template(const char *text, const char *name) {
    (void)text;
    bool is_written_here = starts_with(name, "texture") || starts_with(name, "surface");
    return is_written_here ? insertion(name, "__cusim::") : (Edit){0};
}

/* Each mend gets the place at which clang says these words, in an error or in a note after it. */
static const struct {
    const char *error, *note;
    Edit (*mend)(const char *text, const char *at);
} mends[] = {
    {"initialization is not supported for __shared__", NULL, skip_constructors},
    {"' cannot be 'extern'", NULL, drop_size},
    {"are not allowed on non-static local variables", NULL, drop_device},
    {"cannot overload __host__ __device__ function", NULL, qualify_function},
    {": __host__ __device__ function '", "previous declaration is here", qualify_function},
    {"loop to follow '#pragma unroll'", NULL, drop_pragma},
    {"type specifier", NULL, declare_main},
    {"variable-sized object may not be initialized", NULL, clear_array},
    {"no template named 'texture'", NULL, qualify_template},
    {"no template named 'surface'", NULL, qualify_template},
};

/* Where a line "FILE:LINE:COLUMN: ..." points in the text, or null if it is about another file. */
static const char *place_of(const char *message, const char *file, const char *text) {
    if (!starts_with(message, file) || message[strlen(file)] != ':')
        return NULL;
    char *rest = NULL;
    unsigned long line = strtoul(message + strlen(file) + 1, &rest, 10);
    unsigned long column = *rest == ':' ? strtoul(rest + 1, NULL, 10) : 0;
    while (line-- > 1 && *text)
        text += length_through(text, 0, "\n");
    return column ? text + strnlen(text, column - 1) : NULL;
}

static Edits find_edits(const char *text, const char *file, const char *messages) {
    Edits edits = {0};
    char *lines = copy_text(messages), *rest = NULL;
    const char *error = "";
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        error = strstr(line, ": error: ") ? line : error;
        const char *at = place_of(line, file, text);
        for (size_t i = 0; at && i < COUNT_OF(mends); i++) {
            bool applies = strstr(error, mends[i].error) &&
                           (mends[i].note ? strstr(line, mends[i].note) != NULL : line == error);
            Edit edit = applies ? mends[i].mend(text, at) : (Edit){0};
            if (edit.with)
                PUSH(edits, edit);
        }
    }
    free(lines);
    return edits;
}

/* Of two that start together, the longer comes first. */
static int in_order(const void *left, const void *right) {
    const Edit *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return strlen(a->with) > strlen(b->with) ? -1 : strlen(a->with) < strlen(b->with);
}

bool mend_errors(char **text, const char *file, const char *messages) {
    Edits edits = find_edits(*text, file, messages);
    if (!edits.count)
        return false;
    qsort(edits.items, edits.count, sizeof(Edit), in_order);
    Words parts = {0};
    const char *done = *text;
    EACH(edit, edits) {
        /* clang may complain twice of one statement. */
        if (edit == edits.items || (edit->start >= done && edit->start != edit[-1].start)) {
            words_adopt(&parts, format_text("%.*s%s", (int)(edit->start - done), done, edit->with));
            done = edit->end;
        }
        free(edit->with);
    }
    words_add(&parts, done);
    free(*text);
    *text = words_interleave(&parts, "");
    words_free(&parts);
    free(edits.items);
    return true;
}
