/* Just enough of C++'s lexical rules to step over comments and literals. */
#ifndef CLI_COMPILER_TOKENS_H
#define CLI_COMPILER_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

#define SPACE " \t\r\n"

bool is_word_character(char c);
size_t word_length(const char *at);

/* The length of the comment, literal or word that begins here; 1 for anything else. */
size_t token_length(const char *at);

/* The length up to and with the first `end` at or after `from`, or else of the whole text. */
size_t length_through(const char *at, size_t from, const char *end);

const char *skip_space(const char *at);
bool is_token(const char *at, const char *token);
const char *find_token(const char *start, const char *end, const char *token); /* or null */

#endif
