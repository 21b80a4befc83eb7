/* The record as text for a terminal. Colour is used only if the stream is one. */
#ifndef SIM_REPORT_TEXT_H
#define SIM_REPORT_TEXT_H

#include "sim/report/values.h"

#include <stdio.h>

/* Prints nothing for a correct program that was not profiled. */
void report_print(FILE *out, const json_t *record);

/* The record supplies the quoted source. */
void print_finding(FILE *out, const json_t *record, const json_t *finding);

#endif
