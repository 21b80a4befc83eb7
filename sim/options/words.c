#include "sim/options/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef VECTOR(char) Characters;

void words_adopt(Words *words, char *word) {
    PUSH(*words, word);
    PUSH(*words, NULL);
    words->count--;
}

void words_add(Words *words, const char *word) {
    words_adopt(words, copy_text(word));
}

void words_add_list(Words *words, const char *const *list) {
    for (; list && *list; list++)
        words_add(words, *list);
}

void words_extend(Words *words, const Words *more) {
    for (size_t i = 0; i < more->count; i++)
        words_add(words, more->items[i]);
}

void words_merge(Words *words, const Words *more) {
    for (size_t i = 0; i < more->count; i++)
        if (!words_contain(words, more->items[i]))
            words_add(words, more->items[i]);
}

bool words_contain(const Words *words, const char *word) {
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return true;
    return false;
}

void words_free(Words *words) {
    EACH(word, *words)
        free(*word);
    free(words->items);
    *words = (Words){0};
}

static bool is_escape(const char *at, char quote) {
    if (at[0] != '\\' || !at[1] || quote == '\'')
        return false;
    return !quote || strchr("\"\\$`", at[1]);
}

/* Returns where the word ends, or null if a quote is left open. */
static const char *read_word(const char *at, Characters *word) {
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (is_escape(at, quote))
            PUSH(*word, *++at);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            PUSH(*word, *at);
    }
    PUSH(*word, '\0');
    return quote ? NULL : at;
}

bool words_split(Words *words, const char *line, Error *error) {
    for (const char *at = line; *at;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        Characters word = {0};
        const char *end = read_word(at, &word);
        if (!end) {
            free(word.items);
            return fail(error, "a quote is not closed in %s", at);
        }
        words_adopt(words, word.items);
        at = end;
    }
    return true;
}

static void append(Characters *text, const char *more) {
    for (; *more; more++)
        PUSH(*text, *more);
}

static void append_quoted(Characters *line, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, plain)]) {
        append(line, word);
        return;
    }
    PUSH(*line, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            append(line, "'\\''");
        else
            PUSH(*line, *word);
    }
    PUSH(*line, '\'');
}

char *words_join(const Words *words) {
    Characters line = {0};
    for (size_t i = 0; i < words->count; i++) {
        if (i)
            PUSH(line, ' ');
        append_quoted(&line, words->items[i]);
    }
    PUSH(line, '\0');
    return line.items;
}

char *words_interleave(const Words *words, const char *separator) {
    Characters text = {0};
    for (size_t i = 0; i < words->count; i++) {
        append(&text, i ? separator : "");
        append(&text, words->items[i]);
    }
    PUSH(text, '\0');
    return text.items;
}
