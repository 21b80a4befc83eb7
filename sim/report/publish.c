#include "sim/report/publish.h"

#include "sim/os/os.h"
#include "sim/report/output.h"
#include "sim/report/text/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READERS_SECONDS 2.0 /* that a reader has for the report, once it is due */

bool publish_check(const Options *options, Error *error) {
    return (!options->json || output_check(options->json, error)) &&
           (!options->html || output_check(options->html, error));
}

/* The launches are written one by one, because a million would not fit in memory as JSON. */
static bool save_json(const char *path, const json_t *record, const Launches *launches,
                      Error *error) {
    if (!launches)
        return output_write(path, write_json, record, error);
    Output output;
    if (!output_open(&output, path, error))
        return false;
    char *text = json_spelling(record);
    fwrite(text, 1, strlen(text) - strlen("}"), output.out);
    free(text);
    launches_write(output.out, launches);
    return output_close(&output, error);
}

static bool complain(const Error *error) {
    fprintf(stderr, "cusim: %s\n", error->text);
    return false;
}

bool publish_files(const Options *options, const json_t *record, const Launches *launches) {
    Error error;
    bool json =
        !options->json || save_json(options->json, record, launches, &error) || complain(&error);
    bool html = !options->html || output_write(options->html, write_page, record, &error) ||
                complain(&error);
    return json && html;
}

typedef struct Deadline {
    double time;
    int status;
} Deadline;

static void *exit_at(void *data) {
    const Deadline *deadline = data;
    while (wall_seconds() < deadline->time)
        sleep(1);
    _exit(deadline->status);
}

double time_limit_ends(const Options *options, double began) {
    return options->timeout > 0 ? began + options->timeout : INFINITY;
}

int publish(const Options *options, const json_t *record, const Launches *launches, double due) {
    signal(SIGPIPE, SIG_IGN); /* a reader may have gone */
    int status =
        publish_files(options, record, launches) ? record_exit_status(record) : EXIT_CANNOT_RUN;
    if (isfinite(due)) {
        static Deadline deadline;
        deadline = (Deadline){fmax(wall_seconds(), due) + READERS_SECONDS, status};
        pthread_t watchdog;
        if (os_thread_start(&watchdog, exit_at, &deadline) == 0)
            pthread_detach(watchdog);
    }
    (options->quiet ? report_print_failure : report_print)(stderr, record);
    return status;
}
