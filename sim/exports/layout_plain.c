/*
 * ncu:      add(float *) (4, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 9.0
 *             l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum    sector    2,048
 * nvprof:   Kernel: add(float*)
 *             101    gld_transactions    Global Load Transactions    2048    2048    2048
 *
 * In ncu's summary the heading has "Invocations 3", and a row has least, most and mean.
 */
#include "sim/exports/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 32 };

typedef struct Split {
    const char *words[MOST_WORDS];
    size_t count;
} Split;

static Split split_words(char *text) {
    Split split = {0};
    char *rest = NULL;
    for (char *word = strtok_r(text, " \t", &rest); word && split.count < MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest))
        split.words[split.count++] = word;
    return split;
}

/* The first ", " outside all brackets. */
static char *end_of_signature(char *line) {
    int depth = 0;
    for (char *at = line; *at; at++) {
        if (depth == 0 && at[0] == ',' && at[1] == ' ')
            return at;
        depth += (strchr("(<", *at) != NULL) - (strchr(")>", *at) != NULL);
    }
    return NULL;
}

/* The attributes are cut up in place. Older versions write "3 invocations". */
static bool read_attributes(char *attributes, Reader *reader, Identity *identity) {
    bool is_heading = false;
    for (char *next = attributes; next;) {
        char *attribute = next;
        next = strstr(attribute, ", ");
        if (next) {
            *next = 0;
            next += strlen(", ");
        }
        Split split = split_words(attribute);
        if (split.count != 2)
            continue;
        if (strcmp(split.words[0], "Invocations") == 0)
            identity->invocations = split.words[1];
        if (strcmp(split.words[1], "invocations") == 0)
            identity->invocations = split.words[0];
        if (strcmp(split.words[0], "CC") == 0)
            reader_capability(reader, split.words[1]);
        is_heading |= strcmp(split.words[0], "Context") == 0;
    }
    return is_heading || *identity->invocations;
}

static Claim take_ncu_heading(PlainLayout *layout, Reader *reader, char *line) {
    char *end = end_of_signature(line);
    Identity identity = {line, layout->process, "", "", "", ""};
    if (!end || !read_attributes(end + strlen(", "), reader, &identity))
        return NOT_MINE;
    *end = 0;
    char *cross = strstr(line, ")x("),
         *grid = cross ? memrchr(line, '(', (size_t)(cross - line)) : NULL;
    if (grid && grid > line) {
        grid[-1] = 0;
        identity.grid = grid;
        identity.block = cross + strlen(")x");
    }
    layout->in_kernel = true;
    return claim_if(reader_launch(reader, &identity, true, ""));
}

static bool take_ncu_row(Reader *reader, const char *metric, char *rest) {
    Split split = split_words(rest);
    size_t values = reader->summary ? STATISTICS : 1;
    if (split.count == values + 1 && strcmp(split.words[values], "n/a") == 0)
        split = (Split){.words = {"", "", ""}, .count = values}; /* "(!) n/a" */
    bool has_unit = split.count == values + 1 && !isdigit((uint8_t)*split.words[0]);
    if (split.count != values + has_unit)
        return !reader_knows(metric) ||
               reader_fail(reader, "%s should be followed by its unit and %s", metric,
                           reader->summary ? "three numbers" : "one number");
    const char *const *words = split.words + has_unit;
    const char *texts[STATISTICS] = {[STATISTIC_MEAN] = words[values - 1]};
    if (reader->summary) {
        texts[STATISTIC_LEAST] = words[0];
        texts[STATISTIC_MOST] = words[1];
    }
    return reader_figure(reader, metric, has_unit ? split.words[0] : "", texts);
}

static Claim take_nvprof_row(const PlainLayout *layout, Reader *reader, char *line) {
    Split split = split_words(line);
    if (split.count < 2 || !reader_knows(split.words[1]))
        return NOT_MINE;
    if (split.count < 2U + STATISTICS + layout->has_total)
        return claim_if(reader_fail(reader, "%s should have a Min, Max and Avg", split.words[1]));
    const char *const *last = split.words + split.count - 1 - layout->has_total;
    const char *texts[STATISTICS] = {
        [STATISTIC_LEAST] = last[-2], [STATISTIC_MOST] = last[-1], [STATISTIC_MEAN] = last[0]};
    Identity identity = {layout->nvprof_kernel, "", "", "", "", split.words[0]};
    return claim_if(reader_launch(reader, &identity, false, split.words[1]) &&
                    reader_figure(reader, split.words[1], "", texts));
}

static char *after(char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static Claim take_nvprof_line(PlainLayout *layout, Reader *reader, char *line) {
    char *device = after(line, "Device \"");
    if (device) {
        device[strcspn(device, "\"")] = 0;
        reader_hardware(reader, device);
    } else if (after(line, "Invocations ")) {
        layout->has_total = strstr(line, " Total") != NULL;
        reader->saw_table = true;
    } else if (after(line, "Kernel: ")) {
        free(layout->nvprof_kernel);
        layout->nvprof_kernel = copy_text(after(line, "Kernel: "));
    } else if (layout->nvprof_kernel && isdigit((uint8_t)*line)) {
        return take_nvprof_row(layout, reader, line);
    } else {
        return NOT_MINE;
    }
    return TAKEN;
}

Claim plain_layout_line(PlainLayout *layout, Reader *reader, char *line) {
    line = trim_spaces(line);
    Claim claim = take_nvprof_line(layout, reader, line);
    if (claim != NOT_MINE)
        return claim;
    if (*line == '[' && strstr(line, "] ") && strchr(line, '@')) {
        snprintf(layout->process, sizeof layout->process, "%.*s", (int)strcspn(line, "]"), line);
        return TAKEN;
    }
    if (strstr(line, ", Context ") || strcasestr(line, " invocations"))
        return take_ncu_heading(layout, reader, line);
    /* A name is one word; a label is several, and two spaces end it. */
    char *end = line + strcspn(line, " \t");
    bool is_name = memmem(line, (size_t)(end - line), "__", 2) != NULL;
    if (!is_name)
        end = strstr(line, "  ");
    if (!end || !*end)
        return NOT_MINE;
    *end = 0;
    if (layout->in_kernel)
        return claim_if(take_ncu_row(reader, line, end + 1));
    if (is_name && reader_knows(line))
        return claim_if(reader_fail(reader, "no line above names the kernel that %s is of", line));
    return NOT_MINE;
}
