/* Report files, written whole or not at all. */
#ifndef SIM_REPORT_OUTPUT_H
#define SIM_REPORT_OUTPUT_H

#include "sim/base/json.h"

#include <stdio.h>

typedef void RecordWriter(FILE *out, const json_t *record);

void write_json(FILE *out, const json_t *record);
void write_page(FILE *out, const json_t *record);

/* Whether the file could be written now, so that a long run is not lost at its end. */
bool output_check(const char *path, Error *error);

/* Whether it is, or would be made, a regular file. The path may be null. */
bool output_is_file(const char *path);

/* Removes it if so. */
void output_remove(const char *path);

typedef struct Output {
    FILE *out;
    const char *path;
    char *draft; /* takes the file's place once it is complete; null if writing through */
} Output;

/* If either fails, a regular file that was there before is left as it was. */
bool output_open(Output *output, const char *path, Error *error);
bool output_close(Output *output, Error *error);

bool output_write(const char *path, RecordWriter *write, const json_t *record, Error *error);

#endif
