/* The figures of a profile, under the names that NVIDIA's profilers give them. */
#ifndef SIM_PROFILE_METRICS_H
#define SIM_PROFILE_METRICS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum MetricId {

#define METRIC(id, name, nvprof_name, unit, label, accuracy, additive) METRIC_##id,
#include "sim/profile/metrics.def"
    METRIC_COUNT
} MetricId;

typedef enum Accuracy {
    ACCURACY_EXACT,    /* follows from the addresses; only these may decide a comparison */
    ACCURACY_ESTIMATE, /* depends on choices of NVIDIA's compiler that cusim only approximates */
    ACCURACY_MODELLED, /* comes from the model of caches and time */
} Accuracy;

typedef struct Metric {
    const char *name;        /* Nsight Compute's, and the key in the record */
    const char *nvprof_name; /* or null */
    const char *unit;        /* the base unit */
    const char *label;
    Accuracy accuracy;
    bool additive; /* over lines and launches */
} Metric;

/* The rows of the table by MetricId, then null. */
const Metric *metric_at(size_t index);

/* By either name. Null if there is none. */
const Metric *metric_named(const char *name);

/* Whether Nsight Compute knows the metric by `name`; the others are cusim's own. */
bool metric_in_ncu(const Metric *metric);

#endif
