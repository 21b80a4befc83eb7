/* Lists of words, and their spelling as one line in the manner of a shell. */
#ifndef SIM_OPTIONS_WORDS_H
#define SIM_OPTIONS_WORDS_H

#include "sim/base/base.h"

#include <string.h>

/* A list that owns its words. One built by these functions ends in a null, as argv does. */
typedef VECTOR(char *) Words;

void words_adopt(Words *words, char *word);
void words_add(Words *words, const char *word);
void words_add_list(Words *words, const char *const *list); /* up to a null; `list` may be null */
void words_extend(Words *words, const Words *more);
void words_merge(Words *words, const Words *more); /* adds only those that it lacks */
bool words_contain(const Words *words, const char *word);
void words_free(Words *words);

static inline bool starts_with(const char *word, const char *prefix) {
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

#define WORDS_ADD(words, ...) words_add_list(words, (const char *const[]){__VA_ARGS__, NULL})

/* Appends the words of a line. Quotes and backslashes work as in a shell; nothing is expanded. */
bool words_split(Words *words, const char *line, Error *error);

/* A line that words_split, or a shell, reads back as the same words. The caller frees it. */
char *words_join(const Words *words);

/* The words as they are, with a separator between them. The caller frees it. */
char *words_interleave(const Words *words, const char *separator);

#endif
