/* PTX numbers its parameters. Reports want the source's names, so `k_param_0` gains a `$out`. */
#include "cli/compiler/tokens.h"
#include "cli/ir/ir.h"

#include <ctype.h>
#include <stdlib.h>

#define INFIX "_param_"

/* The name in the source of the parameter that a word of PTX stands for; empty for other words. */
static const char *parameter_name(Module module, const char *word, size_t length) {
    size_t digits = length;
    while (digits && isdigit((unsigned char)word[digits - 1]))
        digits--;
    if (digits == length || digits <= strlen(INFIX) ||
        !starts_with(word + digits - strlen(INFIX), INFIX))
        return "";
    char *owner = format_text("%.*s", (int)(digits - strlen(INFIX)), word);
    Value function = LLVMGetNamedFunction(module, owner);
    free(owner);
    unsigned long index = strtoul(word + digits, NULL, 10);
    if (!function || index >= LLVMCountParams(function))
        return "";
    return name_of(LLVMGetParam(function, (unsigned)index));
}

char *name_parameters(Module module, const char *ptx) {
    VECTOR(char) named = {0};
    while (*ptx) {
        size_t length = token_length(ptx);
        const char *name = parameter_name(module, ptx, length);
        for (size_t i = 0; i < length; i++)
            PUSH(named, *ptx++);
        if (word_length(name))
            PUSH(named, '$');
        for (size_t i = 0; i < word_length(name); i++)
            PUSH(named, name[i]);
    }
    PUSH(named, '\0');
    return named.items;
}
