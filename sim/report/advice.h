/* What a profile has to say about slow code, for the terminal and the page alike. */
#ifndef SIM_REPORT_ADVICE_H
#define SIM_REPORT_ADVICE_H

#include "sim/report/values.h"

/* Locations with an "explanation" and a "cure". Good code gives an empty list. */

/* The lines of kernels, worst first. Each also has its "kernel" and its "waste". */
json_t *device_advice(const json_t *record);

/* Many tiny copies, and managed pages that go back and forth. */
json_t *host_advice(const json_t *record);

#endif
