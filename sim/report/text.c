#include "sim/report/text.h"

#include "sim/report/findings.h"
#include "sim/report/terminal.h"

#include <string.h>

/* More than these would scroll the first, which is most often the cause, out of sight. */
enum { MOST_FINDINGS = 25 };

static void put_location(Terminal *terminal, Style style, const json_t *location) {
    put(terminal, style, "%s:%lld:", text_field(location, "file"), integer_field(location, "line"));
    if (integer_field(location, "column"))
        put(terminal, style, "%lld:", integer_field(location, "column"));
}

/* The first line has a compiler's form and is never wrapped, so that editors can follow it. */
static void put_headline(Terminal *terminal, const json_t *finding, Style style) {
    const json_t *first = json_array_get(json_object_get(finding, "locations"), 0);
    if (first)
        put_location(terminal, STRONG, first);
    else
        put(terminal, STRONG, "cusim:");
    put(terminal, style, " %s: ", style == BAD ? "error" : "warning");
    put(terminal, STRONG, "%s", text_field(finding, "message"));
    put(terminal, PLAIN, " [%s]", text_field(finding, "kind"));
    end_line(terminal);
}

static void put_places(Terminal *terminal, const json_t *record, const json_t *locations,
                       Style style) {
    const char *file = text_field(json_array_get(locations, 0), "file");
    EACH_JSON(location, locations) {
        if (strcmp(file, text_field(location, "file")) != 0 && quoted_line(record, location)) {
            put(terminal, PLAIN, "  ");
            put_location(terminal, MARGIN, location);
            end_line(terminal);
        }
        file = text_field(location, "file");
        put_source(terminal, record, location, location_index ? MARGIN : style,
                   text_field(location, "role"));
    }
}

static void put_finding(Terminal *terminal, const json_t *record, const json_t *finding) {
    Style style = strcmp(text_field(finding, "severity"), "warning") == 0 ? DOUBTFUL : BAD;
    put_headline(terminal, finding, style);
    put_places(terminal, record, json_object_get(finding, "locations"), style);
    const char *kernel = text_field(finding, "kernel");
    double count = number_field(finding, "count");
    if (*kernel || count > 1) {
        put(terminal, STRONG, "  seen: ");
        put(terminal, PLAIN, "%s%s", count > 1 ? figure_count(count).text : "once",
            count > 1 ? " times" : "");
        if (*kernel)
            put(terminal, PLAIN, ", %sin kernel %s", count > 1 ? "first " : "", kernel);
        end_line(terminal);
    }
    EACH_JSON(note, json_object_get(finding, "notes")) {
        put_remark(terminal, STRONG, "note", text_of(note));
    }
    put_remark(terminal, GOOD, "cure", text_field(finding, "cure"));
}

void print_finding(FILE *out, const json_t *record, const json_t *finding) {
    Terminal terminal = terminal_open(out);
    put_finding(&terminal, record, finding);
    terminal_close(&terminal);
}

static void put_tally(Terminal *terminal, const json_t *record, const json_t *findings) {
    size_t total = json_array_size(findings), errors = count_errors(findings);
    size_t warnings = total - errors;
    begin_section(terminal);
    put(terminal, STRONG, "cusim: ");
    if (errors)
        put(terminal, BAD, "%zu error%s", errors, errors == 1 ? "" : "s");
    put(terminal, PLAIN, "%s", errors && warnings ? " and " : "");
    if (warnings)
        put(terminal, DOUBTFUL, "%zu warning%s", warnings, warnings == 1 ? "" : "s");
    if (integer_field(record, "suppressed"))
        put(terminal, PLAIN, ", %lld suppressed", integer_field(record, "suppressed"));
    if (total > MOST_FINDINGS)
        put(terminal, PLAIN, "; the first %d are shown, and --json lists all", MOST_FINDINGS);
    if (integer_field(record, "seed"))
        put(terminal, PLAIN, " (--seed %lld)", integer_field(record, "seed"));
    end_line(terminal);
}

static void put_notes(Terminal *terminal, const json_t *notes) {
    if (json_array_size(notes))
        begin_section(terminal);
    EACH_JSON(note, notes) {
        put(terminal, STRONG, "cusim: note: ");
        put_paragraph(terminal, PLAIN, 2, "%s", text_of(note));
    }
}

void report_print(FILE *out, const json_t *record) {
    Terminal terminal = terminal_open(out);
    put_notes(&terminal, json_object_get(record, "notes"));
    const json_t *findings = json_object_get(record, "findings");
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS; i++) {
        begin_section(&terminal);
        put_finding(&terminal, record, json_array_get(findings, i));
    }
    if (json_array_size(findings))
        put_tally(&terminal, record, findings);
    terminal_close(&terminal);
}
