/* Cuts PTX into tokens. A syntax error anywhere in the parser leaves through lexer_fail(). */
#ifndef SIM_PTX_LEXER_H
#define SIM_PTX_LEXER_H

#include "sim/base/arena.h"

#include <setjmp.h>

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,      /* ld.global.u32, %tid.x, $L__BB0_1 */
    TOKEN_DIRECTIVE, /* .reg, .b32 */
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_DOUBLE,
    TOKEN_STRING,
    TOKEN_PUNCTUATION,
} TokenKind;

typedef struct Lexer {
    TokenKind kind; /* of the current token */
    const char *start;
    size_t length;
    uint64_t bits; /* of a number */
    uint32_t line;
    Arena *arena;
    Error *error;
    jmp_buf escape;
} Lexer;

void lexer_advance(Lexer *lexer);
_Noreturn void lexer_fail(Lexer *lexer, const char *expected);

bool lexer_at(const Lexer *lexer, const char *text);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_expect(Lexer *lexer, const char *text);

/* Each consumes a token of its kind. */
const char *lexer_word(Lexer *lexer);
const char *lexer_string(Lexer *lexer);
uint64_t lexer_integer(Lexer *lexer, uint64_t limit);

#endif
