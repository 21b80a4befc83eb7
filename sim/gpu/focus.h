/* --focus: the source lines at which a seed always switches threads. */
#ifndef SIM_GPU_FOCUS_H
#define SIM_GPU_FOCUS_H

#include "sim/isa/program.h"
#include "sim/options/words.h"

typedef VECTOR(SourceLine) SourceLines;

/* Whether every word is FILE:LINE. */
bool focus_check(const Words *focus, Error *error);

/* The program's lines that the words name. FILE may leave out leading folders. */
void focus_find(const Words *focus, const Program *program, SourceLines *lines);

#endif
