#include "sim/gpu/focus.h"

#include <stdlib.h>
#include <string.h>

bool focus_check(const Words *focus, Error *error) {
    EACH(word, *focus) {
        const char *colon = strrchr(*word, ':');
        if (!colon || colon == *word || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
            return fail(error, "--focus takes FILE:LINE, as in sum.cu:12, not '%s'", *word);
    }
    return true;
}

static bool names(const char *word, SourceLine source) {
    const char *colon = strrchr(word, ':');
    if (!source.file || source.line != strtoull(colon + 1, NULL, 10))
        return false;
    size_t length = (size_t)(colon - word), whole = strlen(source.file);
    if (length > whole)
        return false;
    const char *tail = source.file + whole - length;
    return strncmp(tail, word, length) == 0 && (tail == source.file || tail[-1] == '/');
}

void focus_find(const Words *focus, const Program *program, SourceLines *lines) {
    lines->count = 0;
    EACH(word, *focus) {
        const char *found = NULL;
        EACH(instruction, program->code)
            if (instruction->source.file != found && names(*word, instruction->source)) {
                found = instruction->source.file;
                PUSH(*lines, instruction->source);
            }
    }
}
