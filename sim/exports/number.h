/* Numbers and units as profilers and spreadsheets print them, in any locale. */
#ifndef SIM_EXPORTS_NUMBER_H
#define SIM_EXPORTS_NUMBER_H

#include "sim/exports/export.h"

/* "2,048" alone could be two numbers. The file's other numbers show which mark is the decimal. */
typedef struct Notation {
    bool decimal_point, decimal_comma;
    char groups_counts; /* the mark in counts, which have no fraction; weaker evidence */
} Notation;

/* In both, `whole` says that the figure counts something, so that it can have no fraction. */
void notation_learn(Notation *notation, const char *text, bool whole);

bool quantity_read(Quantity *quantity, const char *text, const char *unit, const Metric *metric,
                   bool whole, Notation notation, Error *error);

/* A number of launches or an ID, with or without grouping. */
bool count_read(uint64_t *count, const char *text);

#endif
