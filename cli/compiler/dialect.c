#include "cli/compiler/dialect.h"

#include "cli/system/files.h"
#include "sim/options/options.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define SHARED "__shared__"
#define CONSTRUCTED_SHARED ": error: initialization is not supported for __shared__ variables"

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    return length;
}

static size_t length_through(const char *at, size_t from, const char *end) {
    const char *found = strstr(at + from, end);
    return found ? (size_t)(found - at) + strlen(end) : strlen(at);
}

static size_t raw_string_length(const char *at) {
    size_t opening = length_through(at, 0, "(");
    char *end = format_text(")%.*s\"", (int)opening - 3, at + 2);
    size_t length = length_through(at, opening, end);
    free(end);
    return length;
}

/* The length of the comment, literal or word that begins here; 1 for anything else. */
static size_t token_length(const char *at) {
    if (starts_with(at, "//"))
        return strcspn(at, "\n");
    if (starts_with(at, "/*"))
        return length_through(at, 2, "*/");
    if (starts_with(at, "R\"") && strchr(at, '('))
        return raw_string_length(at);
    size_t length = word_length(at);
    while (isdigit((unsigned char)*at) && at[length] == '\'') /* 1'000 */
        length += 1 + word_length(at + length + 1);
    if (*at != '"' && *at != '\'')
        return length ? length : 1;
    for (length = 1; at[length] && at[length] != *at && at[length] != '\n'; length++)
        length += at[length] == '\\' && at[length + 1];
    return length + (at[length] == *at);
}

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

/*
 *   __shared__ Pair a[8], b;   becomes   struct S { Pair a[8], b; }; __shared__ char
 * bytes[sizeof(S)]; auto &a = ((S *)bytes)->a; auto &b = ((S *)bytes)->b;
 */
char *skip_shared_constructor(const char *text, size_t name) {
    const char *start = text + name, *end = strchr(start, ';');
    while (start > text && !starts_with(start, SHARED) && *start != ';')
        start--;
    if (!end || !starts_with(start, SHARED) ||
        memchr(text + name, '=', (size_t)(end - text) - name))
        return NULL;
    Words parts = {0};
    const char *members = start + strlen(SHARED);
    char *first = format_text("%.*s", (int)word_length(text + name), text + name);
    words_adopt(&parts,
                format_text("%.*sstruct %s_members {%.*s; }; __shared__ "
                            "__align__(alignof(%s_members)) char %s_bytes[sizeof(%s_members)];",
                            (int)(start - text), text, first, (int)(end - members), members, first,
                            first, first));
    int depth = 0;
    bool expects_name = true;
    for (const char *at = text + name; at < end; at += token_length(at)) {
        int length = (int)word_length(at);
        if (expects_name && length)
            words_adopt(&parts, format_text(" auto &%.*s = ((%s_members *)%s_bytes)->%.*s;", length,
                                            at, first, first, length, at));
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        expects_name = (expects_name && !length) || (*at == ',' && !depth);
    }
    words_add(&parts, end + 1);
    char *result = words_interleave(&parts, "");
    words_free(&parts);
    free(first);
    return result;
}

static size_t offset_of(const char *text, unsigned long line, unsigned long column) {
    size_t offset = 0;
    while (line-- > 1)
        offset = length_through(text, offset, "\n");
    return offset + strnlen(text + offset, column - 1);
}

/* Mends the declarations at which "FILE:LINE:COLUMN: error: ..." points, one on each line. */
static bool mend_shared(char **text, const char *file, const char *messages) {
    unsigned long mended_line = 0;
    for (const char *at = messages; *at; at += length_through(at, 0, "\n")) {
        if (!starts_with(at, file) || at[strlen(file)] != ':')
            continue;
        char *rest = NULL;
        unsigned long line = strtoul(at + strlen(file) + 1, &rest, 10);
        unsigned long column = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 0;
        if (line == mended_line || !column || !starts_with(rest, CONSTRUCTED_SHARED))
            continue;
        char *mended = skip_shared_constructor(*text, offset_of(*text, line, column));
        if (mended) {
            free(*text);
            *text = mended;
            mended_line = line;
        }
    }
    return mended_line != 0;
}

/* The templates of texture and surface references are in our namespace. */
static bool qualify_template(char **text, const char *name, const char *messages) {
    char *complaint = format_text("no template named '%s'", name);
    bool missed = strstr(messages, complaint) != NULL, changed = false;
    free(complaint);
    for (size_t at = 0, length; missed && (*text)[at]; at += length) {
        const char *word = *text + at;
        length = token_length(word);
        if (length != strlen(name) || !starts_with(word, name) || (at && word[-1] == ':') ||
            word[length + strspn(word + length, SPACE)] != '<')
            continue;
        char *qualified = format_text("%.*s__cusim::%s", (int)at, *text, word);
        free(*text);
        *text = qualified;
        length += strlen("__cusim::");
        changed = true;
    }
    return changed;
}

static bool translate_file(Translation *translation, const char *file, const char *messages) {
    size_t index = 0, count = translation->originals.count;
    while (index < count && strcmp(translation->originals.items[index], file) != 0)
        index++;
    char *text = file_read(index < count ? translation->copies.items[index] : file, NULL);
    bool changed = text && mend_shared(&text, file, messages);
    changed |= text && qualify_template(&text, "texture", messages);
    changed |= text && qualify_template(&text, "surface", messages);
    changed |= text && join_launch_brackets(text);
    if (changed && index == count) {
        words_add(&translation->originals, file);
        words_adopt(&translation->copies,
                    format_text("%s/copy-%zu", translation->scratch->directory, index));
    }
    if (changed)
        file_write_text(translation->copies.items[index], text);
    free(text);
    return changed;
}

static void write_overlay(Translation *translation) {
    json_t *roots = json_array();
    for (size_t i = 0; i < translation->originals.count; i++) {
        char *original = absolute_path(translation->originals.items[i]);
        json_array_append_new(roots, json_pack("{ss,ss,ss}", "type", "file", "name", original,
                                               "external-contents", translation->copies.items[i]));
        free(original);
    }
    json_t *overlay =
        json_pack("{si,sb,so}", "version", 0, "use-external-names", 0, "roots", roots);
    char *text = json_dumps(overlay, 0);
    translation->overlay = scratch_path(translation->scratch, "overlay");
    file_write_text(translation->overlay, text);
    free(text);
    json_decref(overlay);
}

bool translate(Translation *translation, const Words *files, const char *messages) {
    bool changed = false;
    EACH(file, *files)
        changed |= translate_file(translation, *file, messages);
    if (changed)
        write_overlay(translation);
    return changed;
}

void translation_free(Translation *translation) {
    words_free(&translation->originals);
    words_free(&translation->copies);
}
