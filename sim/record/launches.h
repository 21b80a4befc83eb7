/* The list of launches. A loop makes a million, so equal ones share all that they hold, and the
 * metrics of the others are kept as bare numbers. */
#ifndef SIM_RECORD_LAUNCHES_H
#define SIM_RECORD_LAUNCHES_H

#include "sim/base/json.h"

#include <stdio.h>

typedef struct Launches {
    VECTOR(struct LaunchSite *) sites;
    VECTOR(const struct LaunchState *) list;
    VECTOR(struct LaunchState *) states; /* each once */
    json_t *fields;                      /* the states' fields other than metrics, each once */
    json_t *by_spelling;                 /* the same, by their text */
} Launches;

void launches_init(Launches *launches);
void launches_free(Launches *launches);

/* A kernel launched in one shape from one place. Takes the fields that say so over. */
struct LaunchSite *launches_add_site(Launches *launches, json_t *fields);

/* Returns the launch's number. */
size_t launches_add(Launches *launches, const struct LaunchSite *site);
void launches_update(Launches *launches, size_t index, json_t *fields);

/* A new object, or null if there is no such launch. Its members are shared: change none. */
json_t *launches_get(const Launches *launches, size_t index);

/* The record's "launches". */
json_t *launches_list(const Launches *launches);

/* Ends the text of a record with them, one a line between these two, and takes little memory. */
#define LAUNCHES_OPENING ",\n\"launches\": ["
#define LAUNCHES_CLOSING "]}\n"
void launches_write(FILE *out, const Launches *launches);

#endif
