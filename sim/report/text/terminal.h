/* Writing to a terminal: colour, wrapped paragraphs, quoted source and tables. All text that
 * passes through here is made harmless, so that a file cannot send the terminal commands. */
#ifndef SIM_REPORT_TEXT_TERMINAL_H
#define SIM_REPORT_TEXT_TERMINAL_H

#include "sim/base/figure.h"
#include "sim/base/json.h"

#include <locale.h>
#include <stdio.h>

typedef enum Style { PLAIN, STRONG, FAINT, BAD, DOUBTFUL, GOOD, MARGIN } Style;

typedef struct Terminal {
    FILE *out; /* gathers the text in memory, so that it reaches the destination in one piece */
    FILE *destination;
    char *text;
    size_t size;
    bool everything; /* no list is cut short */
    bool colour;
    size_t width;
    size_t column; /* where the next character goes */
    bool blank;    /* nothing has been written since the last empty line */
    locale_t locale, programs_locale;
} Terminal;

/* Between these two the thread formats numbers in one way, whatever locale the program chose. */
void terminal_open(Terminal *terminal, FILE *destination);
void terminal_close(Terminal *terminal);

void put(Terminal *terminal, Style style, const char *format, ...) PRINTF_LIKE(3);
void end_line(Terminal *terminal);

/* Sets what follows apart from what came before, if anything did. */
void begin_section(Terminal *terminal);

/* Finishes the line with a paragraph, whose further lines are indented. */
void put_paragraph(Terminal *terminal, Style style, size_t indent, const char *format, ...)
    PRINTF_LIKE(4);

static inline size_t how_many_fit(const Terminal *terminal, size_t count, size_t most) {
    return terminal->everything || count < most ? count : most;
}

/* "3 more kernels...", or nothing if the count is 0. */
void put_omission(Terminal *terminal, size_t count, const char *noun);

/* "  cure: ...", or nothing if the text is empty. */
void put_remark(Terminal *terminal, Style style, const char *label, const char *text);

/* A location's line of source, and a caption under its column. An empty one prints nothing. */
void put_source(Terminal *terminal, const char *line, const json_t *location);
void put_caption(Terminal *terminal, const char *line, const json_t *location, Style style,
                 const char *caption);

/* Empty when zeroed, but for the headings. A heading that begins with '>' is a column of numbers.
 * A column with no text in it is left out, and a last column of words is wrapped. */
typedef struct Table {
    const char *const *headings;
    size_t columns;
    VECTOR(char *) cells;
} Table;

void table_add(Table *table, const char *format, ...) PRINTF_LIKE(2);

/* Prints the table and frees its cells. */
void put_table(Terminal *terminal, Table *table);

#endif
