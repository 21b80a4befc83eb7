#include "cli/compiler/spellings.h"

#include "cli/compiler/tokens.h"
#include "sim/options/words.h"

#include <ctype.h>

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

/* Closes up `<< <` and `>> >` in place. */
static bool join_launch_brackets(char *text) {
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

/* The text between two of `;`, `{`, `}` and the ends of a directive. */
typedef struct TokenStatement {
    const char *start, *end;
} TokenStatement;

static TokenStatement statement_at(const char *start) {
    const char *at = start;
    while (*at && !strchr(";{}", *at) && (*at != '#' || at == start) &&
           (*start != '#' || *at != '\n'))
        at += starts_with(at, "\\\n") ? 2 : token_length(at);
    return (TokenStatement){start, at};
}

static const char *find_word(TokenStatement statement, const char *word) {
    return find_token(statement.start, statement.end, word);
}

/* `%laneid` in the text of an asm with operands. `%n1` and `%w[name]` are operands. */
static void escape_registers(EditedFile *file, TokenStatement statement, const char *keyword) {
    const char *operands = find_token(keyword, statement.end, ":");
    for (const char *at = keyword; operands && at < operands; at++) {
        if (starts_with(at, "%%"))
            at++;
        else if (*at == '%' && isalpha((unsigned char)at[1]) && !strchr("0123456789[", at[2]))
            edit_insert(file, at, "%");
    }
}

static bool has_unsized_array(TokenStatement statement) {
    for (const char *at = statement.start; (at = find_token(at, statement.end, "[")); at++)
        if (*skip_space(at + 1) == ']')
            return true;
    return false;
}

/* `extern __shared__` may declare an object of any type, and the launch still gives its size. */
static void free_extern_shared(EditedFile *file, TokenStatement statement, const char *qualifier) {
    if (find_word(statement, "extern") && !has_unsized_array(statement))
        edit_replace(file, qualifier, qualifier + word_length(qualifier),
                     copy_text("CUSIM_EXTERN_SHARED"));
}

/* `__device__ __shared__` means `__shared__`. */
static void drop_device(EditedFile *file, TokenStatement statement, const char *qualifier) {
    if (find_word(statement, "__shared__"))
        edit_blank(file, qualifier, qualifier + word_length(qualifier));
}

/* Older clangs want `alignas(16)` before the qualifier that begins a declaration. */
static void put_alignment_first(EditedFile *file, TokenStatement statement, const char *qualifier) {
    const char *after = qualifier + word_length(qualifier);
    if (!is_token(skip_space(after), "alignas"))
        return;
    int depth = 0;
    for (const char *at = after; at < statement.end; at += token_length(at)) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ')' && !depth) {
            edit_replace(file, qualifier, at + 1,
                         format_text("%.*s%.*s", (int)(at + 1 - after), after,
                                     (int)(after - qualifier), qualifier));
            return;
        }
    }
}

/* Each is given a statement that has the word, and the word's place. */
static const struct {
    const char *word;
    void (*respell)(EditedFile *file, TokenStatement statement, const char *word);
} spellings[] = {
    {"asm", escape_registers},           {"__asm", escape_registers},
    {"__asm__", escape_registers},       {"__shared__", free_extern_shared},
    {"__device__", drop_device},         {"__shared__", put_alignment_first},
    {"__device__", put_alignment_first}, {"__constant__", put_alignment_first},
};

bool respell(EditedFile *file) {
    bool joined = join_launch_brackets(file->text);
    for (const char *at = file->text; *at;) {
        TokenStatement statement = statement_at(at);
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            const char *word = find_word(statement, spellings[i].word);
            if (word)
                spellings[i].respell(file, statement, word);
        }
        at = statement.end + (*statement.end && *statement.end != '#');
    }
    return edits_apply(file) || joined;
}
