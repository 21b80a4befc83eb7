#include "sim/profile/metrics.h"

#include <string.h>

static const Metric metrics[METRIC_COUNT] = {
#define METRIC(id, name, nvprof_name, unit, label, accuracy, additive)                             \
    {name, nvprof_name, unit, label, ACCURACY_##accuracy, additive},
#include "sim/profile/metrics.def"
};

const Metric *metric_at(size_t index) {
    return index < METRIC_COUNT ? &metrics[index] : NULL;
}

const Metric *metric_named(const char *name) {
    for (const Metric *metric = metrics; metric < metrics + METRIC_COUNT; metric++)
        if (strcmp(name, metric->name) == 0 ||
            (metric->nvprof_name && strcmp(name, metric->nvprof_name) == 0))
            return metric;
    return NULL;
}

bool metric_in_ncu(const Metric *metric) {
    return strstr(metric->name, "cusim__") != metric->name;
}
