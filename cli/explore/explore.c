/* `cusim explore`: the distinct outcomes of a program under many schedules. */
#include "cli/commands.h"
#include "cli/explore/search.h"
#include "cli/outputs.h"
#include "sim/record/findings.h"
#include "sim/record/sources.h"
#include "sim/report/publish.h"
#include "sim/report/text/text.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>

enum { DEFAULT_SEEDS = 100, EXIT_INTERRUPTED = EXIT_SIGNALLED + SIGINT };

void explore_help(FILE *stream) {
    (void)fprintf(
        stream,
        "Compiles a program once, runs it under many schedules, and lists each distinct outcome\n"
        "with how often it came and the command that replays it.\n\n"
        "  --seeds A..B                  the schedules to try, both included (0..%d)\n"
        "  --jobs N                      runs at a time (all cores)\n"
        "  --json FILE                   write the record; `cusim report` merges several\n"
        "  --html FILE                   write the report page\n\n"
        "The other options of `cusim run` apply to every run, and so does standard input if it\n"
        "is a file. The exit status is 66 if any run has a finding that is an error.\n",
        DEFAULT_SEEDS - 1);
}

static bool take_seed(const char **text, uint64_t *seed) {
    if (!isdigit((unsigned char)**text))
        return false;
    *seed = strtoull(*text, (char **)text, 10);
    return *seed <= INT64_MAX;
}

static SeedRange read_seeds(const char *text) {
    SeedRange seeds = {0};
    const char *rest = text;
    bool valid = take_seed(&rest, &seeds.first) && starts_with(rest, "..");
    rest += valid ? strlen("..") : 0;
    if (!valid || !take_seed(&rest, &seeds.last) || *rest || seeds.first > seeds.last)
        fatal("--seeds takes a range from low to high, below 2^63, as in 0..99; not '%s'", text);
    return seeds;
}

static bool is_option(const char *word, const char *name) {
    return starts_with(word, name) && strchr("=", word[strlen(name)]);
}

/* The options that are about the search, and not about each run. Returns the words used. */
static int take_own(char **words, SeedRange *seeds, Options *reports) {
    if (is_option(*words, "--seed"))
        fatal("a search takes --seeds A..B; `cusim run --seed N` replays one schedule");
    if (is_option(*words, "--seeds")) {
        const char *equals = strchr(*words, '=');
        *seeds = read_seeds(equals ? equals + 1 : words[1] ? words[1] : "");
        return equals ? 1 : 2;
    }
    if (!is_option(*words, "--json") && !is_option(*words, "--html"))
        return 0;
    Error error;
    int used = options_take(reports, words, &error);
    if (used < 0)
        fatal("%s", error.text);
    return used;
}

static void report_search(json_t *record, const Options *reports, bool quiet) {
    quote_sources(record, ".", reports->html != NULL);
    if (!quiet)
        report_print(stdout, record);
    if (!publish_files(reports, record, NULL))
        exit(EXIT_CANNOT_RUN);
}

int explore_command(char **words) {
    UserProgram program;
    Options reports;
    SeedRange seeds = {0, DEFAULT_SEEDS - 1};
    program_init(&program);
    options_default(&reports);
    while (*words) {
        int used = take_own(words, &seeds, &reports);
        words += used ? used : program_take(&program, words);
    }
    outputs_claim(&reports);
    program_build(&program);

    bool interrupted = false;
    json_t *record = search_schedules(&program, seeds, &interrupted);
    outputs_release();
    if (json_object_size(record))
        report_search(record, &reports, program.options.quiet);
    int status = count_errors(json_object_get(record, "findings")) ? EXIT_FINDINGS : EXIT_SUCCESS;
    json_decref(record);
    options_free(&reports);
    program_free(&program);
    return interrupted ? EXIT_INTERRUPTED : status;
}
