/*
 * The lists in the values of nvcc's flags. Commas separate the items, except after a backslash and
 * between double quotes.
 */
#ifndef CLI_COMPILER_LISTS_H
#define CLI_COMPILER_LISTS_H

#include "sim/options/words.h"

/* A value that names an existing file is one path, commas and all. */
Words list_paths(const char *value);

/* A comma that nvcc would fail on, as in -DN=1,2 or -DF(x,y)=x, stays in the macro. */
Words list_macros(const char *value);

/* Appends the flags for another tool: a shell splits each item again. */
bool list_words(const char *value, Words *words, Error *error);

/* Appends the words of an options file, as editors save one. */
bool list_file_words(const char *text, Words *words, Error *error);

/* Whether a word is among choices that have a space between them. */
bool is_one_of(const char *word, const char *choices);

#endif
