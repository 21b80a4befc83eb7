/* The list of launches. A loop makes a million that are all alike, so equal ones share a value. */
#ifndef SIM_REPORT_LAUNCHES_H
#define SIM_REPORT_LAUNCHES_H

#include "sim/report/values.h"

typedef struct Launches {
    json_t *list;
    struct LaunchSite *sites;
    VECTOR(struct LaunchSite *) site_of; /* for each launch */
} Launches;

void launches_init(Launches *launches);
void launches_free(Launches *launches);

size_t launches_add(Launches *launches, const char *kernel, Dim3 grid, Dim3 block,
                    const void *host_address);

/* Takes the fields over. */
void launches_update(Launches *launches, size_t index, json_t *fields);

#endif
