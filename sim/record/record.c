#include "sim/record/record.h"

#include "config.h"
#include "sim/exports/compare.h"
#include "sim/record/advice.h"
#include "sim/record/findings.h"
#include "sim/record/kernels.h"
#include "sim/record/launches.h"
#include "sim/record/limits.h"
#include "sim/record/lists.h"
#include "sim/record/sources.h"
#include "sim/report/output.h"
#include "sim/report/text/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A kernel's later launches count towards its sums, but keep only their metrics and words. */
enum { LAUNCHES_IN_DETAIL = 16 };

struct Record {
    pthread_mutex_t lock; /* recursive: a signal may finish the record from inside any call */
    pid_t process;
    char *directory; /* where the run began; the program may leave it */
    char *json_path, *html_path;
    bool profile, quiet;
    Policy policy;
    Limits limits;
    Export export; /* to compare with, if it has a path */

    json_t *fields, *listed;
    Launches launches;
    Kernels kernels;
    Findings findings;
    HostLines *host_lines;

    bool finished;
    int status; /* once finished: what a program that succeeded exits with */
};

static json_t *describe_run(const Options *options) {
    const char *checks = options->check_all ? "all" : options->check_bounds ? "bounds" : "none";
    /* Jansson's integers are signed, so the largest seeds are given in digits. */
    json_t *seed = options->seed <= INT64_MAX
                       ? json_integer((json_int_t)options->seed)
                       : json_sprintf("%llu", (unsigned long long)options->seed);
    return json_pack("{si ss so ss* ss sb}", "format", RECORD_FORMAT, "cusim", PACKAGE_VERSION,
                     "seed", seed, "device", options->device ? options->device->name : NULL,
                     "checks", checks, "profile", options->profile);
}

static bool choose_output(Record *record, char **path, const char *given, Error *error) {
    if (!given)
        return true;
    *path = path_from(record->directory, given);
    return output_check(given, error);
}

Record *record_create(const Options *options, Error *error) {
    char *directory = getcwd(NULL, 0);
    Record *record = allocate(1, sizeof *record);
    *record = (Record){.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                       .process = getpid(),
                       .directory = directory ? directory : copy_text("."),
                       .profile = options->profile,
                       .quiet = options->quiet,
                       .fields = describe_run(options),
                       .listed = json_object(),
                       .host_lines = host_lines_create()};
    launches_init(&record->launches);
    if (policy_read(&record->policy, options, error) &&
        limits_read(&record->limits, &options->limits, error) &&
        (!options->compare || export_read(&record->export, options->compare, error)) &&
        choose_output(record, &record->json_path, options->json, error) &&
        choose_output(record, &record->html_path, options->html, error))
        return record;
    record_destroy(record);
    return NULL;
}

void record_destroy(Record *record) {
    if (!record)
        return;
    host_lines_destroy(record->host_lines);
    findings_free(&record->findings);
    launches_free(&record->launches);
    kernels_free(&record->kernels);
    json_decref(record->listed);
    json_decref(record->fields);
    export_free(&record->export);
    limits_free(&record->limits);
    policy_free(&record->policy);
    free(record->html_path);
    free(record->json_path);
    free(record->directory);
    pthread_mutex_destroy(&record->lock);
    free(record);
}

void record_finding(Record *record, const Finding *finding) {
    pthread_mutex_lock(&record->lock);
    findings_add(&record->findings, finding);
    pthread_mutex_unlock(&record->lock);
}

size_t record_add_launch(Record *record, const char *kernel, Dim3 grid, Dim3 block,
                         const void *host_address) {
    pthread_mutex_lock(&record->lock);
    size_t index =
        launches_add(&record->launches, kernel, grid, block, record->profile ? host_address : NULL);
    pthread_mutex_unlock(&record->lock);
    return index;
}

static void add_profile(Record *record, size_t index, json_t *fields) {
    /* The rules are the device's, so the record states them once. */
    json_object_set(record->fields, "rules", json_object_get(fields, "rules"));
    json_object_del(fields, "rules");
    json_t *launch = launches_get(&record->launches, index);
    json_object_update(launch, fields);
    limits_test(&record->limits, launch);
    if (kernels_add(&record->kernels, launch) > LAUNCHES_IN_DETAIL) {
        json_object_del(fields, "lines");
        json_object_del(fields, "time_parts");
    }
    json_decref(launch);
}

void record_update_launch(Record *record, size_t launch, json_t *fields) {
    pthread_mutex_lock(&record->lock);
    if (json_object_get(fields, "metrics"))
        add_profile(record, launch, fields);
    launches_update(&record->launches, launch, fields);
    pthread_mutex_unlock(&record->lock);
    json_decref(fields);
}

void record_set(Record *record, const char *field, json_t *value) {
    pthread_mutex_lock(&record->lock);
    json_object_set_new(record->fields, field, value);
    pthread_mutex_unlock(&record->lock);
}

void record_append(Record *record, const char *field, json_t *value) {
    pthread_mutex_lock(&record->lock);
    list_append(record->fields, record->listed, field, value);
    pthread_mutex_unlock(&record->lock);
}

size_t record_launch_count(Record *record) {
    pthread_mutex_lock(&record->lock);
    size_t count = record->launches.list.count;
    pthread_mutex_unlock(&record->lock);
    return count;
}

json_t *record_launch(Record *record, size_t launch) {
    pthread_mutex_lock(&record->lock);
    json_t *value = launches_get(&record->launches, launch);
    json_object_del(value, "host_address");
    pthread_mutex_unlock(&record->lock);
    return value;
}

json_t *record_findings(Record *record) {
    size_t suppressed = 0;
    pthread_mutex_lock(&record->lock);
    json_t *list = findings_list(&record->findings, &record->policy, record->host_lines,
                                 record->directory, &suppressed);
    pthread_mutex_unlock(&record->lock);
    return list;
}

static void want_host_line(Record *record, json_t *entry) {
    if (record->profile)
        host_lines_want(record->host_lines, host_address_of(entry));
}

static void give_host_line(Record *record, json_t *entry) {
    if (record->profile && host_address_of(entry)) {
        SourceLine source = host_lines_caller(record->host_lines, host_address_of(entry));
        if (!source.line)
            source = host_lines_find(record->host_lines, host_address_of(entry));
        if (source.line)
            json_object_set_new(entry, "location", json_location(source));
    }
    json_object_del(entry, "host_address");
}

static void visit_entries(Record *record, json_t *root, void (*visit)(Record *, json_t *)) {
    const char *field = NULL;
    json_t *list = NULL;
    json_object_foreach(root, field, list) {
        EACH_JSON(entry, list) {
            visit(record, entry);
        }
    }
}

static void add_comparison(const Record *record, json_t *root) {
    Error error;
    json_t *launches = launches_list(&record->launches);
    json_t *comparison =
        compare_with(launches, text_field(root, "device"), &record->export, 0, &error);
    if (comparison)
        json_object_set_new(root, "comparison", comparison);
    else
        json_array_append_new(array_field(root, "notes"), json_text(error.text));
    json_decref(launches);
}

/* The record without its launches. */
static json_t *assemble(Record *record) {
    json_t *root = json_copy(record->fields);
    /* Until the end, the distinct launches stand for them all. */
    json_object_set(root, "launches", record->launches.fields);
    if (record->profile) {
        json_object_set_new(root, "kernels", kernels_list(&record->kernels));
        note_modelled_clock(root);
    }
    limits_report(&record->limits, &record->findings);
    visit_entries(record, root, want_host_line);
    size_t suppressed = 0;
    json_t *findings = findings_list(&record->findings, &record->policy, record->host_lines,
                                     record->directory, &suppressed);
    visit_entries(record, root, give_host_line);
    json_object_set_new(root, "findings", findings);
    if (suppressed)
        json_object_set_new(root, "suppressed", json_integer((json_int_t)suppressed));
    if (host_lines_problem(record->host_lines))
        json_array_append_new(array_field(root, "notes"),
                              json_text(host_lines_problem(record->host_lines)));
    quote_sources(root, record->directory, record->json_path || record->html_path);
    json_object_del(root, "launches");
    if (record->export.path)
        add_comparison(record, root);
    return root;
}

/* The launches are written one by one, because a million would not fit in memory as JSON. */
static bool save_json(const Record *record, const json_t *root, Error *error) {
    Output output;
    if (!output_open(&output, record->json_path, error))
        return false;
    char *text = json_spelling(root);
    fwrite(text, 1, strlen(text) - strlen("}"), output.out);
    free(text);
    launches_write(output.out, &record->launches);
    return output_close(&output, error);
}

static void complain(Record *record, const Error *error) {
    fprintf(stderr, "cusim: %s\n", error->text);
    record->status = EXIT_CANNOT_RUN;
}

static void publish(Record *record, int program_status) {
    json_t *root = assemble(record);
    record->status = count_errors(json_object_get(root, "findings")) ? EXIT_FINDINGS : 0;
    json_object_set_new(root, "program_status", json_integer(program_status));
    /* The program's output comes first, unless it was stopped in the middle of printing. */
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    Error error;
    if (record->json_path && !save_json(record, root, &error))
        complain(record, &error);
    if (record->html_path && !output_write(record->html_path, write_page, root, &error))
        complain(record, &error);
    if (!record->quiet)
        report_print(stderr, root);
    json_decref(root);
}

int record_finish(Record *record, int program_status) {
    if (getpid() != record->process)
        return program_status;
    pthread_mutex_lock(&record->lock);
    if (!record->finished) {
        record->finished = true;
        publish(record, program_status);
    }
    int status = record->status;
    pthread_mutex_unlock(&record->lock);
    return status == EXIT_CANNOT_RUN || program_status == 0 ? status : program_status;
}
