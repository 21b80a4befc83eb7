#include "sim/exports/compare.h"

#include "sim/device/device.h"
#include "sim/exports/match.h"

#include <math.h>
#include <stdarg.h>

typedef enum Agreement { EQUAL, CLOSE, DIFFERS, SHOWN } Agreement;

static const char *const verdict_names[] = {"equal", "close", "differs", "shown"};
static const char *const statistic_names[] = {"mean", "least", "most"};

typedef struct Comparing {
    Matcher matcher;
    double tolerance;         /* as a fraction */
    json_t *kernels;          /* the entries so far */
    json_t *distinct;         /* an entry's deciding figures -> that entry */
    json_t *notes;            /* a set */
    bool *compared;           /* by launch */
    size_t counts[SHOWN + 1]; /* of rows, by verdict */
} Comparing;

PRINTF_LIKE(2) static void note(Comparing *comparing, const char *format, ...) {
    Error words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    json_t *text = json_text(words.text);
    json_object_set_new(comparing->notes, text_of(text), text);
}

static Agreement judge(double ours, Quantity theirs, double tolerance) {
    double gap = fabs(ours - theirs.value);
    if (isnan(theirs.value) || gap <= 1e-12 * ours)
        return EQUAL;
    return gap <= theirs.rounding * (1 + 1e-9) + tolerance * theirs.value ? CLOSE : DIFFERS;
}

/* The row shows the statistic that fares worst. */
static json_t *compare_reading(Comparing *comparing, const Reading *reading,
                               const double ours[STATISTICS], bool summary) {
    const Metric *metric = reading->metric;
    Statistic worst = STATISTIC_MEAN;
    Agreement verdict = metric_decides(metric) ? EQUAL : SHOWN;
    for (Statistic i = 0; i < STATISTICS && verdict != SHOWN; i++) {
        Quantity theirs = reading->quantities[i];
        /* nvprof cuts the fraction off an average instead of rounding it. */
        if (summary && i == STATISTIC_MEAN && ours[i] != floor(ours[i]) &&
            theirs.value == floor(ours[i]))
            theirs.rounding = 1;
        Agreement each = judge(ours[i], theirs, comparing->tolerance);
        if (each > verdict) {
            verdict = each;
            worst = i;
        }
    }
    comparing->counts[verdict]++;
    static const char *const accuracies[] = {"exact", "estimate", "modelled"};
    return json_pack(
        "{ss ss ss ss ss ss* so so ss}", "metric", metric->name, "name", reading->name, "label",
        metric->label, "unit", metric->unit, "accuracy", accuracies[metric->accuracy], "statistic",
        worst == STATISTIC_MEAN ? NULL : statistic_names[worst], "cusim", json_figure(ours[worst]),
        "hardware", json_figure(reading->quantities[worst].value), "verdict",
        verdict_names[verdict]);
}

static int deciding_first(const json_t *a, const json_t *b) {
    const Metric *left = metric_named(text_field(a, "metric"));
    const Metric *right = metric_named(text_field(b, "metric"));
    int order = metric_decides(right) - metric_decides(left);
    return order ? order : ORDER(left, right);
}

/* Launches of a kernel with the same counters on both sides are listed once. */
static void add_entry(Comparing *comparing, json_t *entry, json_t *rows) {
    sort_array(rows, deciding_first);
    json_object_set_new(entry, "rows", rows);
    json_t *figures =
        json_pack("[OO?]", json_object_get(entry, "kernel"), json_object_get(entry, "averaged"));
    EACH_JSON(row, rows) {
        if (strcmp(text_field(row, "verdict"), verdict_names[SHOWN]) != 0)
            json_array_append(figures, row);
    }
    char *key = json_spelling(figures);
    json_t *earlier = json_object_get(comparing->distinct, key);
    if (earlier) {
        add_to_field(earlier, "repeats", 1);
    } else if (json_array_size(rows)) {
        json_object_set(comparing->distinct, key, entry);
        json_array_append(comparing->kernels, entry);
    }
    free(key);
    json_decref(figures);
    json_decref(entry);
}

/* Then it does not matter which launches of the group the profiler saw. */
static bool all_alike(Comparing *comparing, Group *group, const Measurement *measurement) {
    EACH(reading, measurement->readings) {
        const double *ours = group_statistics(&comparing->matcher, group, reading->metric);
        if (metric_decides(reading->metric) && ours[STATISTIC_LEAST] < ours[STATISTIC_MOST])
            return false;
    }
    return true;
}

static const json_t *launch_at(const Comparing *comparing, size_t index) {
    return json_array_get(comparing->matcher.launches, index);
}

static void note_missing(Comparing *comparing, const Reading *reading) {
    if (metric_decides(reading->metric))
        note(comparing, "%s is not in cusim's record, and was not compared.", reading->name);
}

static void compare_summary(Comparing *comparing, Group *group, const Measurement *measurement) {
    if (measurement->summarised != group->launches.count &&
        !all_alike(comparing, group, measurement)) {
        note(comparing,
             "%.200s was not compared: the export averages %llu launches of it, and cusim ran %zu "
             "that differ from one another.",
             measurement->kernel, (unsigned long long)measurement->summarised,
             group->launches.count);
        return;
    }
    json_t *rows = json_array();
    EACH(reading, measurement->readings) {
        const double *ours = group_statistics(&comparing->matcher, group, reading->metric);
        if (isnan(ours[STATISTIC_MEAN]))
            note_missing(comparing, reading);
        else
            json_array_append_new(rows, compare_reading(comparing, reading, ours, true));
    }
    EACH(index, group->launches) {
        comparing->compared[*index] = true;
    }
    const char *name = text_field(launch_at(comparing, group->launches.items[0]), "kernel");
    add_entry(comparing,
              json_pack("{ss sI}", "kernel",
                        strchr(measurement->kernel, '<') ? name : measurement->kernel, "averaged",
                        (json_int_t)(measurement->summarised & INT64_MAX)),
              rows);
}

static void compare_launch(Comparing *comparing, size_t index, const Measurement *measurement) {
    const json_t *launch = launch_at(comparing, index);
    json_t *rows = json_array();
    EACH(reading, measurement->readings) {
        const json_t *figure =
            json_object_get(json_object_get(launch, "metrics"), reading->metric->name);
        double value = json_number_value(figure), ours[STATISTICS] = {value, value, value};
        if (json_is_number(figure))
            json_array_append_new(rows, compare_reading(comparing, reading, ours, false));
        else
            note_missing(comparing, reading);
    }
    comparing->compared[index] = true;
    add_entry(
        comparing,
        json_pack("{ss sI}", "kernel", text_field(launch, "kernel"), "launch", (json_int_t)index),
        rows);
}

/* A kernel's launches in one shape are paired in order. */
static void compare_next(Comparing *comparing, Group *group, const Measurement *measurement) {
    if (group->process != measurement->process)
        group->taken = 0;
    group->process = measurement->process;
    if (group->taken < group->launches.count)
        compare_launch(comparing, group->launches.items[group->taken++], measurement);
    else if (all_alike(comparing, group, measurement))
        compare_launch(comparing, group->launches.items[0], measurement);
    else
        note(comparing,
             "The export has more launches of %.200s than the %zu that cusim ran; the later ones "
             "were not compared.",
             measurement->kernel, group->launches.count);
}

static void note_unmatched(Comparing *comparing, const Measurement *measurement) {
    Group *group = matcher_find(&comparing->matcher, measurement, true);
    if (!group) {
        note(comparing, "The export's kernel %.200s did not run in cusim.", measurement->kernel);
        return;
    }
    Dim3 grid = measurement->grid, block = measurement->block;
    const json_t *ours = launch_at(comparing, group->launches.items[0]);
    char *our_grid = json_spelling(json_object_get(ours, "grid"));
    char *our_block = json_spelling(json_object_get(ours, "block"));
    note(
        comparing,
        "%.200s was not compared where the export has it with grid [%u, %u, %u] and block [%u, %u, "
        "%u]: cusim ran it with grid %.40s and block %.40s. Give both the same arguments.",
        measurement->kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z, our_grid,
        our_block);
    free(our_block);
    free(our_grid);
}

/* The profiler can be told to skip launches, and its export does not say so. */
static void note_doubtful_pairs(Comparing *comparing, const Export *export) {
    EACH(measurement, export->measurements) {
        Group *group = matcher_find(&comparing->matcher, measurement, false);
        if (group && group->taken && group->taken < group->launches.count &&
            !all_alike(comparing, group, measurement))
            note(comparing,
                 "The export has %zu of the %zu launches of %.200s, which differ from one another. "
                 "They were taken for the first, which is wrong if the profiler skipped any.",
                 group->taken, group->launches.count, measurement->kernel);
    }
}

static void note_the_rest(Comparing *comparing, const char *device_name, const Export *export) {
    size_t missing = 0, total = json_array_size(comparing->matcher.launches);
    const char *example = "";
    for (size_t i = 0; i < total; i++)
        if (!comparing->compared[i] && missing++ == 0)
            example = text_field(launch_at(comparing, i), "kernel");
    if (missing)
        note(comparing,
             "%zu of cusim's %zu launches had no match in the export; the first is of %.200s.",
             missing, total, example);
    const Device *device = device_named(device_name);
    bool other =
        device &&
        (export->architecture ? export->architecture != device_architecture(device)
                              : export->hardware && strcmp(export->hardware, device->product) != 0);
    if (other)
        note(comparing,
             "cusim imitated the %s, which is not the export's GPU; --device chooses another.",
             device_name);
    EACH(text, export->notes) {
        note(comparing, "%s", *text);
    }
}

static json_t *hardware_name(const Export *export) {
    if (export->hardware || !export->architecture)
        return json_text(export->hardware);
    return json_sprintf("compute capability %u.%u", export->architecture / 10,
                        export->architecture % 10);
}

static json_t *conclude(const Comparing *comparing, const Export *export, Error *error) {
    const size_t *counts = comparing->counts;
    size_t decided = counts[EQUAL] + counts[CLOSE] + counts[DIFFERS];
    json_t *notes = json_array(), *text = NULL;
    const char *key = NULL;
    json_object_foreach(comparing->notes, key, text) {
        json_array_append(notes, text);
    }
    if (decided == 0) {
        fail(error, "nothing in %s could be compared. %s %s", export->path,
             text_of(json_array_get(notes, 0)), text_of(json_array_get(notes, 1)));
        json_decref(notes);
        return NULL;
    }
    return json_pack("{so ss so* ss so sI sI sO so}", "export", json_text(export->path), "tool",
                     export->nvprof ? "nvprof" : "ncu", "hardware", hardware_name(export),
                     "verdict", counts[DIFFERS] ? "differ" : "agree", "tolerance",
                     json_figure(100 * comparing->tolerance), "counters", (json_int_t)decided,
                     "differences", (json_int_t)counts[DIFFERS], "kernels", comparing->kernels,
                     "notes", notes);
}

json_t *compare_with(const json_t *launches, const char *device, const Export *export,
                     double tolerance_percent, Error *error) {
    Comparing comparing = {.tolerance = tolerance_percent / 100,
                           .kernels = json_array(),
                           .distinct = json_object(),
                           .notes = json_object(),
                           .compared = allocate(json_array_size(launches), sizeof(bool))};
    matcher_init(&comparing.matcher, launches);
    EACH(measurement, export->measurements) {
        Group *group = matcher_find(&comparing.matcher, measurement, false);
        if (!group)
            note_unmatched(&comparing, measurement);
        else if (measurement->summarised)
            compare_summary(&comparing, group, measurement);
        else
            compare_next(&comparing, group, measurement);
    }
    note_doubtful_pairs(&comparing, export);
    note_the_rest(&comparing, device, export);
    json_t *comparison = conclude(&comparing, export, error);
    matcher_free(&comparing.matcher);
    free(comparing.compared);
    json_decref(comparing.notes);
    json_decref(comparing.distinct);
    json_decref(comparing.kernels);
    return comparison;
}

bool comparison_agrees(const json_t *comparison) {
    return strcmp(text_field(comparison, "verdict"), "agree") == 0;
}
