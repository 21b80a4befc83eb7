/* A source file in memory, and changes to it. No change adds or removes a line. */
#ifndef CLI_COMPILER_EDITS_H
#define CLI_COMPILER_EDITS_H

#include "sim/base/base.h"

/* Replaces the text from `start` up to `end`. */
typedef struct Edit {
    const char *start, *end;
    char *with;
} Edit;

typedef struct SourceFile {
    char *name, *text;
    VECTOR(Edit) edits; /* wait here, so that pointers into the text stay good */
    char *copy;         /* the path of the changed text, once there is one */
} SourceFile;

typedef VECTOR(SourceFile) SourceFiles;

void edit_replace(SourceFile *file, const char *start, const char *end, char *adopted);
void edit_insert(SourceFile *file, const char *at, const char *text);
void edit_blank(SourceFile *file, const char *start, const char *end);

/* Of edits that overlap, only the first and longest is made. False if there were none. */
bool edits_apply(SourceFile *file);

#endif
