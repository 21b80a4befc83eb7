#include "cli/compiler/tokens.h"

#include "sim/options/words.h"

#include <ctype.h>
#include <stdlib.h>

bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

size_t word_length(const char *at) {
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    return length;
}

size_t length_through(const char *at, size_t from, const char *end) {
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

size_t token_length(const char *at) {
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

const char *skip_space(const char *at) {
    return at + strspn(at, SPACE);
}

bool is_token(const char *at, const char *token) {
    return starts_with(at, token) && token_length(at) == strlen(token);
}

const char *find_token(const char *start, const char *end, const char *token) {
    for (const char *at = start; at < end; at += token_length(at))
        if (is_token(at, token))
            return at;
    return NULL;
}
