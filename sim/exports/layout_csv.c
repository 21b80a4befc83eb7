/*
 * A table is long, with a row for each metric (ncu's details and summary, nvprof's summary), or
 * wide, with a column for each and a row of units (ncu's raw page, nvprof's trace).
 */
#include "sim/exports/reader.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum Role {
    KERNEL,
    PROCESS,
    ID,
    GRID,
    BLOCK,
    INVOCATIONS,
    DEVICE,
    DEVICE_NAME,
    CAPABILITY,
    METRIC,
    UNIT,
    VALUE,
    LEAST,
    MOST,
    MEAN,
    ROLES
} Role;

static const struct {
    const char *heading; /* its letters, in lower case */
    Role role;
} headings[] = {
    {"kernelname", KERNEL},
    {"kernel", KERNEL},
    {"functionname", KERNEL},
    {"processid", PROCESS},
    {"id", ID},
    {"launch", ID},
    {"gridsize", GRID},
    {"blocksize", BLOCK},
    {"invocations", INVOCATIONS},
    {"device", DEVICE},
    {"deviceattributedisplayname", DEVICE_NAME},
    {"cc", CAPABILITY},
    {"metricname", METRIC},
    {"eventname", METRIC},
    {"metricunit", UNIT},
    {"metricvalue", VALUE},
    {"minimum", LEAST},
    {"min", LEAST},
    {"maximum", MOST},
    {"max", MOST},
    {"average", MEAN},
    {"avg", MEAN},
};

enum { NOWHERE = -1 };

typedef struct Row {
    VECTOR(char *) cells;
    bool intact; /* or else the cells are those before a misplaced quote */
} Row;

struct CsvLayout {
    char delimiter; /* 0 until there is a heading */
    Row heading, units;
    ptrdiff_t columns[ROLES];
    VECTOR(size_t) metric_columns; /* of a wide table */
};

static void row_free(Row *row) {
    EACH(cell, row->cells) {
        free(*cell);
    }
    free(row->cells.items);
    *row = (Row){0};
}

static void add_cell(void *text, size_t length, void *data) {
    Row *row = data;
    char *cell = format_text("%.*s", (int)length, length ? (const char *)text : "");
    const char *trimmed = trim_spaces(cell);
    memmove(cell, trimmed, strlen(trimmed) + 1);
    PUSH(row->cells, cell);
}

/* A line at a time, so that a quote in the program's output cannot swallow the table. */
static Row split(const char *line, char delimiter) {
    Row row = {0};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)delimiter);
    size_t length = strlen(line);
    row.intact = csv_parse(&parser, line, length, add_cell, NULL, &row) == length &&
                 csv_fini(&parser, add_cell, NULL, &row) == 0;
    csv_free(&parser);
    return row;
}

static const char *cell_at(const Row *row, ptrdiff_t column) {
    return column >= 0 && (size_t)column < row->cells.count ? row->cells.items[column] : "";
}

static bool spells(const char *cell, const char *letters) {
    for (; *cell; cell++)
        if (isalnum((uint8_t)*cell) && tolower((uint8_t)*cell) != *letters++)
            return false;
    return !*letters;
}

/* ncu's window exports "name [unit]". The name is cut off in place; the unit goes in its row. */
static void take_unit(CsvLayout *layout, char *heading) {
    char *unit = strchr(heading, '[');
    if (unit) {
        *unit++ = 0;
        unit[strcspn(unit, "]")] = 0;
        trim_spaces(heading);
    }
    PUSH(layout->units.cells, copy_text(unit ? unit : ""));
}

static void layout_clear(CsvLayout *layout) {
    row_free(&layout->heading);
    row_free(&layout->units);
    free(layout->metric_columns.items);
}

/* Returns the heading of a column that is there twice, or null. */
static const char *find_columns(CsvLayout *layout) {
    const char *twice = NULL;
    for (Role role = 0; role < ROLES; role++)
        layout->columns[role] = NOWHERE;
    for (size_t column = 0; column < layout->heading.cells.count; column++) {
        char *cell = layout->heading.cells.items[column];
        take_unit(layout, cell);
        if (reader_knows(cell))
            PUSH(layout->metric_columns, column);
        for (size_t i = 0; i < COUNT_OF(headings); i++) {
            ptrdiff_t *known = &layout->columns[headings[i].role];
            if (!spells(cell, headings[i].heading))
                continue;
            if (*known == NOWHERE)
                *known = (ptrdiff_t)column;
            else if (headings[i].role >= METRIC)
                twice = cell;
        }
    }
    return twice;
}

static bool has(const CsvLayout *layout, Role role) {
    return layout->columns[role] != NOWHERE;
}

static bool mentions_metric(const Row *row) {
    EACH(cell, row->cells) {
        if (strchr(*cell, '_') && reader_knows(*cell))
            return true;
    }
    return false;
}

/* A program's own table of "kernel,duration" is not a profiler's. */
static bool is_heading(const CsvLayout *layout) {
    if (has(layout, METRIC))
        return has(layout, KERNEL) || has(layout, VALUE) || has(layout, MEAN);
    return mentions_metric(&layout->heading) ? has(layout, KERNEL) || has(layout, ID)
                                             : has(layout, KERNEL) && has(layout, PROCESS);
}

static bool check_heading(const CsvLayout *layout, Reader *reader, const char *twice) {
    if (twice)
        return reader_fail(reader, "two columns are called '%.60s'", twice);
    if (!has(layout, KERNEL))
        return reader_fail(reader, "the table has no column 'Kernel Name'");
    if (has(layout, METRIC) && !has(layout, VALUE) && !has(layout, MEAN))
        return reader_fail(reader, "the table has no column 'Metric Value', 'Average' or 'Avg'");
    if (has(layout, METRIC) && !has(layout, VALUE) && !has(layout, INVOCATIONS))
        return reader_fail(reader, "the table has averages, but no column 'Invocations'");
    return true;
}

static Claim take_heading(CsvLayout *layout, Reader *reader, const char *line) {
    if (!strcasestr(line, "kernel") && !strcasestr(line, "name"))
        return NOT_MINE;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        CsvLayout candidate = {.delimiter = *delimiter, .heading = split(line, *delimiter)};
        const char *twice = find_columns(&candidate);
        if (candidate.heading.intact && is_heading(&candidate)) {
            layout_clear(layout);
            *layout = candidate;
            reader->saw_table = true;
            return claim_if(check_heading(layout, reader, twice));
        }
        layout_clear(&candidate);
    }
    return NOT_MINE;
}

static const char *field(const CsvLayout *layout, const Row *row, Role role) {
    return cell_at(row, layout->columns[role]);
}

/* A row that was cut short, or whose numbers lost their quotes, would put figures in the wrong
 * columns. `last` is the last column that is read. */
static bool check_row(const CsvLayout *layout, Reader *reader, const Row *row, ptrdiff_t last) {
    if (!row->intact)
        return reader_fail(reader, "this row is cut short, or has a misplaced quote");
    size_t filled = row->cells.count, columns = layout->heading.cells.count;
    while (filled > columns && !*row->cells.items[filled - 1])
        filled--;
    if (filled > columns || (ptrdiff_t)row->cells.count <= last)
        return reader_fail(reader, "this row has %zu cells where the heading has %zu", filled,
                           columns);
    return true;
}

static bool choose_launch(const CsvLayout *layout, Reader *reader, const Row *row) {
    reader_hardware(reader, field(layout, row, DEVICE_NAME));
    reader_hardware(reader, field(layout, row, DEVICE));
    reader_capability(reader, field(layout, row, CAPABILITY));
    Identity identity = {field(layout, row, KERNEL), field(layout, row, PROCESS),
                         field(layout, row, ID),     field(layout, row, GRID),
                         field(layout, row, BLOCK),  field(layout, row, INVOCATIONS)};
    return reader_launch(reader, &identity, !has(layout, METRIC), field(layout, row, METRIC));
}

static Claim take_long_row(const CsvLayout *layout, Reader *reader, const Row *row) {
    const char *metric = field(layout, row, METRIC), *texts[STATISTICS] = {0};
    Role roles[STATISTICS] = {[STATISTIC_MEAN] = has(layout, VALUE) ? VALUE : MEAN,
                              [STATISTIC_LEAST] = LEAST,
                              [STATISTIC_MOST] = MOST};
    ptrdiff_t last = layout->columns[KERNEL];
    for (Statistic i = 0; i < STATISTICS; i++) {
        texts[i] = has(layout, roles[i]) ? field(layout, row, roles[i]) : NULL;
        last = layout->columns[roles[i]] > last ? layout->columns[roles[i]] : last;
    }
    if (reader_knows(metric))
        return claim_if(check_row(layout, reader, row, last) &&
                        choose_launch(layout, reader, row) &&
                        reader_figure(reader, metric, field(layout, row, UNIT), texts));
    if (row->cells.count <= 2)
        return NOT_MINE;
    if (mentions_metric(row))
        return claim_if(reader_fail(reader, "this row's cells are not under their headings"));
    if (row->intact)
        return (ptrdiff_t)row->cells.count > last
                   ? claim_if(reader_figure(reader, metric, "", texts))
                   : NOT_MINE;
    return 2 * row->cells.count > layout->heading.cells.count
               ? claim_if(check_row(layout, reader, row, last))
               : NOT_MINE;
}

static bool is_units_row(const CsvLayout *layout, const Row *row) {
    if (!row->intact || *field(layout, row, KERNEL))
        return false;
    bool any = false;
    EACH(column, layout->metric_columns) {
        const char *cell = cell_at(row, (ptrdiff_t)*column);
        if (isdigit((uint8_t)*cell))
            return false;
        any |= *cell != 0;
    }
    return any;
}

static bool take_wide_figures(const CsvLayout *layout, Reader *reader, const Row *row) {
    for (size_t i = 0; reader->learning && i < row->cells.count; i++)
        notation_learn(&reader->notation, row->cells.items[i], false);
    EACH(column, layout->metric_columns) {
        ptrdiff_t at = (ptrdiff_t)*column;
        const char *texts[STATISTICS] = {[STATISTIC_MEAN] = cell_at(row, at)};
        if (!reader_figure(reader, cell_at(&layout->heading, at), cell_at(&layout->units, at),
                           texts))
            return false;
    }
    return true;
}

static Claim take_wide_row(CsvLayout *layout, Reader *reader, Row *row) {
    size_t count = layout->metric_columns.count;
    /* The program's output is shorter than this, and a row that was cut off still has its ID. */
    uint64_t id = 0;
    bool numbered = row->cells.count > 4 && count_read(&id, field(layout, row, ID));
    if (count == 0 || (2 * row->cells.count <= layout->heading.cells.count && !numbered))
        return NOT_MINE;
    if (is_units_row(layout, row)) {
        row_free(&layout->units);
        layout->units = *row;
        *row = (Row){0};
        return TAKEN;
    }
    if (!*field(layout, row, KERNEL) && !numbered)
        return NOT_MINE;
    return claim_if(
        check_row(layout, reader, row, (ptrdiff_t)layout->metric_columns.items[count - 1]) &&
        choose_launch(layout, reader, row) && take_wide_figures(layout, reader, row));
}

Claim csv_layout_line(CsvLayout *layout, Reader *reader, const char *line) {
    Claim claim = NOT_MINE;
    Row row = layout->delimiter ? split(line, layout->delimiter) : (Row){0};
    if (!layout->delimiter || !reader_knows(field(layout, &row, METRIC)))
        claim = take_heading(layout, reader, line);
    if (claim == NOT_MINE && layout->delimiter)
        claim = has(layout, METRIC) ? take_long_row(layout, reader, &row)
                                    : take_wide_row(layout, reader, &row);
    row_free(&row);
    return claim;
}

CsvLayout *csv_layout_create(void) {
    return allocate(1, sizeof(CsvLayout));
}

void csv_layout_destroy(CsvLayout *layout) {
    layout_clear(layout);
    free(layout);
}
