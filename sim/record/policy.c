#include "sim/record/policy.h"

#include "sim/base/input.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char format_name[] = "cusim-suppressions";

/* KIND[:FILE[:LINE]], which is cut up in place. */
static bool add_suppression(Policy *policy, char *text, Error *error) {
    Suppression suppression = {0};
    char *file = text, *kind = trim_spaces(strsep(&file, ":"));
    if (strcmp(kind, "*") != 0) {
        FindingKind known = 0;
        if (!finding_kind_named(kind, &known, error))
            return false;
        suppression.kind = finding_kind_name(known);
    }
    char *line = file ? strrchr(file, ':') : NULL;
    if (line) {
        *line++ = 0;
        char *end = NULL;
        long number = strtol(line, &end, 10);
        if (*end || number < 1 || number > INT32_MAX)
            return fail(error, "'%.80s' is not a line number; write KIND[:FILE[:LINE]]", line);
        suppression.line = (uint32_t)number;
    }
    if (file) {
        file = trim_spaces(file);
        if (strspn(file, "0123456789") == strlen(file))
            return fail(error, "the file's name is missing; write KIND[:FILE[:LINE]]");
        json_t *name = json_text(strncmp(file, "./", 2) == 0 ? file + 2 : file);
        suppression.file = copy_text(text_of(name));
        json_decref(name);
    }
    PUSH(policy->suppressions, suppression);
    return true;
}

static bool read_suppression_line(Policy *policy, char *text, Error *error) {
    for (char *at = strchr(text, '#'); at; at = strchr(at + 1, '#'))
        if (at == text || isspace((unsigned char)at[-1]))
            *at = 0;
    text = trim_spaces(text);
    if (strncmp(text, format_name, strlen(format_name)) != 0)
        return !*text || add_suppression(policy, text, error);
    const char *version = trim_spaces(text + strlen(format_name));
    return strcmp(version, "1") == 0 ||
           fail(error, "this cusim reads suppressions of version 1, not '%.20s'", version);
}

static bool read_suppression_file(Policy *policy, const char *path, Error *error) {
    Input input;
    if (!input_read(&input, path, error))
        return false;
    bool ok = strlen(input.text) == input.size || fail(error, "%s is not text", path);
    char *rest = input.text;
    for (size_t number = 1; ok && rest; number++) {
        Error cause;
        ok = read_suppression_line(policy, take_line(&rest), &cause) ||
             fail(error, "%s:%zu: %s", path, number, cause.text);
    }
    input_free(&input);
    return ok;
}

bool policy_read(Policy *policy, const Options *options, Error *error) {
    *policy = (Policy){0};
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        policy->is_error[kind] = finding_kind_is_error(kind);
    Error cause;
    for (size_t i = 0; i < options->fail_on.count; i++) {
        FindingKind kind = 0;
        if (!finding_kind_named(options->fail_on.items[i], &kind, &cause))
            return fail(error, "--fail-on: %s", cause.text);
        policy->is_error[kind] = true;
    }
    for (size_t i = 0; i < options->suppress.count; i++) {
        char *text = copy_text(options->suppress.items[i]);
        bool ok = add_suppression(policy, text, &cause);
        free(text);
        if (!ok)
            return fail(error, "--suppress: %s", cause.text);
    }
    for (size_t i = 0; i < options->suppression_files.count; i++) {
        if (!read_suppression_file(policy, options->suppression_files.items[i], error))
            return false;
    }
    return true;
}

void policy_free(Policy *policy) {
    EACH(suppression, policy->suppressions) {
        free(suppression->file);
    }
    free(policy->suppressions.items);
}

bool policy_is_error(const Policy *policy, const char *kind) {
    FindingKind known = 0;
    Error error;
    return !finding_kind_named(kind, &known, &error) || policy->is_error[known];
}

/* Whether one path is the other's last components, as "sum.cu" is of "/home/a/sum.cu". */
static bool same_file(const char *a, const char *b) {
    size_t a_length = strlen(a), b_length = strlen(b);
    if (a_length < b_length)
        return same_file(b, a);
    const char *tail = a + a_length - b_length;
    return strcmp(tail, b) == 0 && (tail == a || tail[-1] == '/');
}

static bool names_a_location(const Suppression *suppression, const json_t *locations) {
    EACH_JSON(location, locations) {
        if (same_file(suppression->file, text_field(location, "file")) &&
            (!suppression->line || suppression->line == integer_field(location, "line")))
            return true;
    }
    return false;
}

bool policy_suppresses(const Policy *policy, const json_t *finding) {
    const json_t *locations = json_object_get(finding, "locations");
    for (size_t i = 0; i < policy->suppressions.count; i++) {
        const Suppression *suppression = &policy->suppressions.items[i];
        if ((!suppression->kind || strcmp(suppression->kind, text_field(finding, "kind")) == 0) &&
            (!suppression->file || names_a_location(suppression, locations)))
            return true;
    }
    return false;
}
