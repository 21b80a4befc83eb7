#include "sim/report/text/text.h"

#include "sim/report/text/sections.h"

#include <string.h>

static void put_notes(Terminal *terminal, const json_t *notes) {
    if (json_array_size(notes))
        begin_section(terminal);
    EACH_JSON(note, notes) {
        put(terminal, STRONG, "cusim: note: ");
        put_paragraph(terminal, PLAIN, 2, "%s", text_of(note));
    }
}

static void put_unchecked(Terminal *terminal, const json_t *record) {
    if (!flag_field(record, "profile") || strcmp(text_field(record, "checks"), "all") == 0)
        return;
    begin_section(terminal);
    put_paragraph(terminal, PLAIN, 0,
                  "Races and uninitialised data went unchecked; add --check for every check.");
}

/* Findings come last, where the eye is when the program ends. */
static void print(FILE *out, const json_t *record, bool everything) {
    Terminal terminal;
    terminal_open(&terminal, out);
    terminal.everything = everything;
    put_profile(&terminal, record);
    put_comparison(&terminal, json_object_get(record, "comparison"));
    put_exploration(&terminal, json_object_get(record, "exploration"));
    put_notes(&terminal, json_object_get(record, "notes"));
    put_findings(&terminal, record);
    put_unchecked(&terminal, record);
    terminal_close(&terminal);
}

void report_print(FILE *out, const json_t *record) {
    print(out, record, false);
}

void report_print_all(FILE *out, const json_t *record) {
    print(out, record, true);
}
