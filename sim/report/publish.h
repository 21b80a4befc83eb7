/* The end of a run: its files, its report on standard error, and its exit status. */
#ifndef SIM_REPORT_PUBLISH_H
#define SIM_REPORT_PUBLISH_H

#include "sim/record/record.h"

/* Whether the files that the options name could be written now, so that no long run is lost. */
bool publish_check(const Options *options, Error *error);

/* Writes those files, and says so if it cannot. `launches` is null if the record has its own. */
bool publish_files(const Options *options, const json_t *record, const Launches *launches);

/* When --timeout runs out, by wall_seconds(). Infinite without it. */
double time_limit_ends(const Options *options, double began);

/* Writes the files, prints the report, and returns the exit status. From the time `due` on, it ends
 * the process if nobody reads the report. */
int publish(const Options *options, const json_t *record, const Launches *launches, double due);

#endif
