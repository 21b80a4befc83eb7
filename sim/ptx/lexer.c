#include "sim/ptx/lexer.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

/* <ctype.h> would follow the program's locale. */
static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool continues_name(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '$' ||
           (c & 0x80);
}

void lexer_fail(Lexer *lexer, const char *expected) {
    if (lexer->kind == TOKEN_END)
        fail(lexer->error, "PTX line %u: expected %s, but the text ends", lexer->line, expected);
    else
        fail(lexer->error, "PTX line %u: expected %s, found '%.*s'", lexer->line, expected,
             lexer->length < 80 ? (int)lexer->length : 80, lexer->start);
    longjmp(lexer->escape, 1);
}

static const char *skip_blanks(Lexer *lexer, const char *at) {
    for (;;) {
        if (at[0] == '/' && at[1] == '/') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++)
                lexer->line += *at == '\n';
            at += *at ? 2 : 0;
        } else if (*at == ' ' || (*at >= '\t' && *at <= '\r')) {
            lexer->line += *at++ == '\n';
        } else {
            return at;
        }
    }
}

static char *scan_decimal_fraction(Lexer *lexer, const char *at) {
    char *end = NULL;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double value = strtod_l(at, &end, plain);
    freelocale(plain);
    memcpy(&lexer->bits, &value, sizeof value);
    lexer->kind = TOKEN_DOUBLE;
    return end;
}

static const char *scan_number(Lexer *lexer, const char *at) {
    char *end = NULL;
    int prefix = at[0] == '0' && at[1] ? at[1] | 0x20 : 0;
    lexer->kind = prefix == 'f' ? TOKEN_FLOAT : prefix == 'd' ? TOKEN_DOUBLE : TOKEN_INTEGER;
    if (prefix == 'f' || prefix == 'd' || prefix == 'b')
        lexer->bits = strtoull(at + 2, &end, prefix == 'b' ? 2 : 16);
    else
        lexer->bits = strtoull(at, &end, 0);
    if (lexer->kind == TOKEN_INTEGER && (*end == '.' || *end == 'e' || *end == 'E'))
        return scan_decimal_fraction(lexer, at);
    return end + (*end == 'U');
}

static const char *scan_word(const char *at) {
    for (at++;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!continues_name(*at) && *at != '.')
            return at;
    }
}

static const char *scan_string(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at == '"');
}

static const char *scan_token(Lexer *lexer, const char *at) {
    if (is_digit(*at))
        return scan_number(lexer, at);
    if (continues_name(*at) || *at == '%') {
        lexer->kind = TOKEN_WORD;
        return scan_word(at);
    }
    if (*at == '"') {
        lexer->kind = TOKEN_STRING;
        return scan_string(at);
    }
    if (*at == '.' && continues_name(at[1])) {
        lexer->kind = TOKEN_DIRECTIVE;
        for (at++; continues_name(*at);)
            at++;
        return at;
    }
    lexer->kind = *at ? TOKEN_PUNCTUATION : TOKEN_END;
    return at + (*at != '\0');
}

void lexer_advance(Lexer *lexer) {
    lexer->start = skip_blanks(lexer, lexer->start + lexer->length);
    lexer->length = (size_t)(scan_token(lexer, lexer->start) - lexer->start);
}

bool lexer_at(const Lexer *lexer, const char *text) {
    return lexer->start[0] == text[0] && !strncmp(lexer->start, text, lexer->length) &&
           !text[lexer->length];
}

bool lexer_accept(Lexer *lexer, const char *text) {
    if (!lexer_at(lexer, text))
        return false;
    lexer_advance(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *text) {
    if (!lexer_accept(lexer, text))
        lexer_fail(lexer, text);
}

const char *lexer_word(Lexer *lexer) {
    if (lexer->kind != TOKEN_WORD)
        lexer_fail(lexer, "a name");
    const char *word = arena_text(lexer->arena, lexer->start, lexer->length);
    lexer_advance(lexer);
    return word;
}

/* The character after a backslash, which LLVM writes as three octal digits unless it prints. */
static char unescape(const char **cursor) {
    const char *at = *cursor;
    if (!is_digit(*at)) {
        ++*cursor;
        return (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
    }
    int code = 0;
    for (; *cursor < at + 3 && is_digit(**cursor); ++*cursor)
        code = code * 8 + (**cursor - '0');
    return (char)code;
}

const char *lexer_string(Lexer *lexer) {
    if (lexer->kind != TOKEN_STRING)
        lexer_fail(lexer, "a string");
    char *text = arena_allocate(lexer->arena, lexer->length, 1), *out = text;
    for (const char *at = lexer->start + 1; at < lexer->start + lexer->length - 1;) {
        char c = *at++;
        *out++ = (char)(c == '\\' ? unescape(&at) : c);
    }
    lexer_advance(lexer);
    return text;
}

uint64_t lexer_integer(Lexer *lexer, uint64_t limit) {
    if (lexer->kind != TOKEN_INTEGER)
        lexer_fail(lexer, "a whole number");
    if (lexer->bits > limit)
        lexer_fail(lexer, "a smaller number");
    uint64_t value = lexer->bits;
    lexer_advance(lexer);
    return value;
}
