#include "sim/record/findings.h"

#include "sim/record/sources.h"

#include <stdio.h>
#include <uthash.h>

/* The first finding of one kind at some places, and how often it has come since. */
typedef struct Occurrence {
    char *key;
    FindingKind kind;
    uint64_t count;
    json_t *fields;
    json_t *places; /* locations, or objects with a "host_address" */
    UT_hash_handle hh;
} Occurrence;

static size_t place_count(const Finding *finding) {
    size_t count = 0;
    while (count < MAX_PLACES &&
           (finding->places[count].source.file || finding->places[count].host_address))
        count++;
    return count;
}

/* A finding with no known line can only be told from another by its kernel or its words. */
static char *occurrence_key(const Finding *finding) {
    char *key = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&key, &size);
    if (!out)
        fatal("out of memory");
    fprintf(out, "%d", finding->kind);
    bool placed = false;
    for (const Place *place = finding->places; place < finding->places + place_count(finding);
         place++) {
        fprintf(out, "\n%s:%u %p", place->source.file ? place->source.file : "", place->source.line,
                place->host_address);
        placed |= place->source.line || place->host_address;
    }
    if (!placed || finding->kind == FINDING_LIMIT)
        fprintf(out, "\n%s", finding->kernel && !placed ? finding->kernel : finding->message);
    fclose(out);
    return key;
}

static json_t *place_fields(const Place *place) {
    json_t *fields = place->source.line || !place->host_address
                         ? json_location(place->source)
                         : json_pack("{sI}", "host_address", (json_int_t)place->host_address);
    json_object_set_new(fields, "role", json_text(place->role));
    return fields;
}

static json_t *finding_fields(const Finding *finding) {
    char *kernel = finding->kernel ? readable_name(finding->kernel) : NULL;
    json_t *fields = json_pack("{so* so* so*}", "message", json_text(finding->message), "cure",
                               json_text(finding->cure), "kernel", json_text(kernel));
    json_object_update_missing(fields, finding->details);
    free(kernel);
    return fields;
}

void findings_add(Findings *findings, const Finding *finding) {
    char *key = occurrence_key(finding);
    Occurrence *occurrence = NULL;
    HASH_FIND_STR(findings->occurrences, key, occurrence);
    if (occurrence) {
        free(key);
    } else {
        occurrence = allocate(1, sizeof *occurrence);
        *occurrence = (Occurrence){.key = key,
                                   .kind = finding->kind,
                                   .fields = finding_fields(finding),
                                   .places = json_array()};
        for (size_t i = 0; i < place_count(finding); i++)
            json_array_append_new(occurrence->places, place_fields(&finding->places[i]));
        HASH_ADD_KEYPTR(hh, findings->occurrences, key, strlen(key), occurrence);
    }
    occurrence->count += finding->count ? finding->count : 1;
    json_decref(finding->details);
}

void findings_free(Findings *findings) {
    Occurrence *occurrence = findings->occurrences;
    HASH_CLEAR(hh, findings->occurrences);
    while (occurrence) {
        Occurrence *next = occurrence->hh.next;
        json_decref(occurrence->fields);
        json_decref(occurrence->places);
        free(occurrence->key);
        free(occurrence);
        occurrence = next;
    }
}

/* Adds nothing unless the line is the user's. */
static void add_location(json_t *locations, SourceLine source, const char *role,
                         const char *directory) {
    if (!source.line || !is_users_file(source.file))
        return;
    source.file = short_path(source.file, directory);
    json_t *location = json_location(source);
    if (*role)
        json_object_set_new(location, "role", json_string(role));
    json_array_append_new(locations, location);
}

static void add_place(json_t *locations, const json_t *place, HostLines *host_lines,
                      const char *directory) {
    const void *address = host_address_of(place);
    const char *role = text_field(place, "role");
    if (address) {
        add_location(locations, host_lines_find(host_lines, address), role, directory);
        add_location(locations, host_lines_caller(host_lines, address), "called from here",
                     directory);
        return;
    }
    char *file = text_bytes(text_field(place, "file"));
    SourceLine source = {file, (uint32_t)integer_field(place, "line"),
                         (uint32_t)integer_field(place, "column")};
    add_location(locations, source, role, directory);
    free(file);
}

json_t *findings_list(const Findings *findings, const Policy *policy, HostLines *host_lines,
                      const char *directory, size_t *suppressed) {
    for (Occurrence *each = findings->occurrences; each; each = each->hh.next)
        EACH_JSON(place, each->places) {
            host_lines_want(host_lines, host_address_of(place));
        }
    json_t *shown = json_array(), *hidden = json_array();
    for (Occurrence *each = findings->occurrences; each; each = each->hh.next) {
        json_t *locations = json_array();
        EACH_JSON(place, each->places) {
            add_place(locations, place, host_lines, directory);
        }
        json_t *finding =
            json_pack("{ss ss sI so}", "kind", finding_kind_name(each->kind), "severity",
                      policy_is_error(policy, each->kind) ? "error" : "warning", "count",
                      (json_int_t)each->count, "locations", locations);
        json_object_update_missing_new(finding, json_deep_copy(each->fields));
        json_array_append_new(policy_suppresses(policy, each->kind, locations) ? hidden : shown,
                              finding);
    }
    hidden = findings_merge(hidden);
    *suppressed = json_array_size(hidden);
    json_decref(hidden);
    return findings_merge(shown);
}

static bool is_error(const json_t *finding) {
    return strcmp(text_field(finding, "severity"), "warning") != 0;
}

static int compare_fields(const json_t *a, const json_t *b, const char *key) {
    return strcmp(text_field(a, key), text_field(b, key));
}

static int compare_locations(const json_t *a, const json_t *b) {
    for (size_t i = 0; i < json_array_size(a) && i < json_array_size(b); i++) {
        const json_t *left = json_array_get(a, i), *right = json_array_get(b, i);
        int order = compare_fields(left, right, "file");
        if (order == 0)
            order = ORDER(integer_field(left, "line"), integer_field(right, "line"));
        if (order)
            return order;
    }
    return ORDER(json_array_size(a), json_array_size(b));
}

/* Findings that compare equal are one finding. */
static int compare_findings(const json_t *a, const json_t *b) {
    const json_t *locations = json_object_get(a, "locations");
    int order = is_error(b) - is_error(a);
    if (order == 0)
        order = compare_locations(locations, json_object_get(b, "locations"));
    if (order == 0)
        order = compare_fields(a, b, "kind");
    if (order == 0 && (json_array_size(locations) == 0 ||
                       strcmp(text_field(a, "kind"), finding_kind_name(FINDING_LIMIT)) == 0))
        order = compare_fields(a, b, "message");
    return order;
}

StoryWorth story_worth(const json_t *story) {
    if (*text_field(story, "expected"))
        return STORY_GONE_WRONG;
    EACH_JSON(step, json_object_get(story, "steps")) {
        if (*text_field(step, "value"))
            return STORY_WITH_VALUES;
    }
    return story ? STORY_BARE : STORY_NONE;
}

static bool has_lesser_seed(const json_t *a, const json_t *b) {
    return integer_field(a, "seed") < integer_field(b, "seed");
}

/* Where nothing tells them apart, the first speaks for both. */
static json_t *joined(json_t *first, json_t *second) {
    json_t *finding = json_copy(has_lesser_seed(second, first) ? second : first);
    uint64_t count =
        (uint64_t)integer_field(first, "count") + (uint64_t)integer_field(second, "count");
    json_object_set_new(finding, "count", json_integer((json_int_t)count));
    json_t *story = json_object_get(first, "story"), *rival = json_object_get(second, "story");
    int order = ORDER(story_worth(rival), story_worth(story));
    json_object_set(finding, "story",
                    order > 0 || (order == 0 && has_lesser_seed(rival, story)) ? rival : story);
    return finding;
}

json_t *findings_merge(json_t *list) {
    sort_array(list, compare_findings);
    json_t *merged = json_array();
    EACH_JSON(finding, list) {
        size_t last = json_array_size(merged) - 1;
        json_t *previous = json_array_get(merged, last);
        if (previous && compare_findings(previous, finding) == 0)
            json_array_set_new(merged, last, joined(previous, finding));
        else
            json_array_append(merged, finding);
    }
    json_decref(list);
    return merged;
}

size_t count_errors(const json_t *list) {
    size_t count = 0;
    EACH_JSON(finding, list) {
        count += is_error(finding);
    }
    return count;
}
