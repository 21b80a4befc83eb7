/* The record as text for a terminal. Colour is used only if the stream is one. */
#ifndef SIM_REPORT_TEXT_TEXT_H
#define SIM_REPORT_TEXT_TEXT_H

#include "sim/base/json.h"

#include <stdio.h>

/* Prints nothing for a correct program that was not profiled, and cuts long lists short. */
void report_print(FILE *out, const json_t *record);

/* Only why cusim could not run the program, if it could not. */
void report_print_failure(FILE *out, const json_t *record);

/* Leaves nothing out, and gives every metric of every kernel. */
void report_print_all(FILE *out, const json_t *record);

#endif
