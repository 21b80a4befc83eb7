#include "cli/compiler/edits.h"

#include "sim/options/words.h"

#include <stdlib.h>

void edit_replace(EditedFile *file, const char *start, const char *end, char *adopted) {
    PUSH(file->edits, (Edit){start, end, adopted});
}

void edit_insert(EditedFile *file, const char *at, const char *text) {
    edit_replace(file, at, at, copy_text(text));
}

void edit_blank(EditedFile *file, const char *start, const char *end) {
    char *spaces = format_text("%.*s", (int)(end - start), start);
    for (char *at = spaces; *at; at++)
        *at = *at == '\n' ? '\n' : ' ';
    edit_replace(file, start, end, spaces);
}

static int in_order(const void *left, const void *right) {
    const Edit *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return strlen(a->with) > strlen(b->with) ? -1 : strlen(a->with) < strlen(b->with);
}

bool edits_apply(EditedFile *file) {
    if (!file->edits.count)
        return false;
    qsort(file->edits.items, file->edits.count, sizeof(Edit), in_order);
    Words parts = {0};
    const char *done = file->text, *previous = NULL;
    EACH(edit, file->edits) {
        if (edit->start >= done && edit->start != previous) {
            words_adopt(&parts, format_text("%.*s%s", (int)(edit->start - done), done, edit->with));
            previous = edit->start;
            done = edit->end;
        }
        free(edit->with);
    }
    words_add(&parts, done);
    free(file->text);
    file->text = words_interleave(&parts, "");
    file->edits.count = 0;
    words_free(&parts);
    return true;
}
