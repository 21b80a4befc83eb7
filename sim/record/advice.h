/* What a profile has to say about slow code, for the terminal and the page alike. */
#ifndef SIM_RECORD_ADVICE_H
#define SIM_RECORD_ADVICE_H

#include "sim/base/json.h"

/* Locations with an "explanation" and a "cure". Good code gives an empty list. */

/* The lines of kernels, worst first. Each also has its "kernel" and its "waste". */
json_t *device_advice(const json_t *record);

/* Many tiny copies, and managed pages that go back and forth. */
json_t *host_advice(const json_t *record);

/* If the program read the device's clock, adds a note on what it read. A plain run keeps quiet, so
 * this is for a profile, and for a record that someone asks to see. */
void note_modelled_clock(json_t *record);

#endif
