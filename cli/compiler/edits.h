/* A source file in memory, and changes to it. No change adds or removes a line. */
#ifndef CLI_COMPILER_EDITS_H
#define CLI_COMPILER_EDITS_H

#include "sim/base/base.h"

/* Replaces the text from `start` up to `end`. */
typedef struct Edit {
    const char *start, *end;
    char *with;
} Edit;

typedef struct EditedFile {
    char *name, *text;
    VECTOR(Edit) edits; /* wait here, so that pointers into the text stay good */
    char *copy;         /* the path of the changed text, once there is one */
} EditedFile;

typedef VECTOR(EditedFile) SourceFiles;

void edit_replace(EditedFile *file, const char *start, const char *end, char *adopted);
void edit_insert(EditedFile *file, const char *at, const char *text);
void edit_blank(EditedFile *file, const char *start, const char *end);

/* Of edits that overlap, only the first and longest is made. False if there were none. */
bool edits_apply(EditedFile *file);

#endif
