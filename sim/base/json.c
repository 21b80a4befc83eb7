#include "sim/base/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CHARACTER = 4, ESCAPE_LENGTH = sizeof "\\xNN" - 1 };

/* The length of the character at the start, as Jansson judges it, or 0 if there is none. */
static size_t character_length(const char *bytes) {
    for (size_t length = 1; length <= LONGEST_CHARACTER && bytes[length - 1]; length++) {
        json_t *character = json_stringn(bytes, length);
        json_decref(character);
        if (character)
            return length;
    }
    return 0;
}

json_t *json_text(const char *bytes) {
    json_t *value = json_string(bytes);
    if (value || !bytes)
        return value;
    char *text = allocate(strlen(bytes) + 1, ESCAPE_LENGTH), *end = text;
    while (*bytes) {
        size_t length = character_length(bytes);
        if (length)
            end = mempcpy(end, bytes, length);
        else
            end += snprintf(end, ESCAPE_LENGTH + 1, "\\x%02X", (unsigned char)*bytes);
        bytes += length ? length : 1;
    }
    value = json_string(text);
    free(text);
    return value;
}

char *text_bytes(const char *text) {
    char *bytes = copy_text(text), *end = bytes;
    while (*text) {
        if (text[0] == '\\' && text[1] == 'x' && text[2] >= '8' && isxdigit((uint8_t)text[2]) &&
            isxdigit((uint8_t)text[3])) {
            *end++ = (char)strtol((char[]){text[2], text[3], 0}, NULL, 16);
            text += ESCAPE_LENGTH;
        } else {
            *end++ = *text++;
        }
    }
    *end = 0;
    return bytes;
}

char *trim_spaces(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = 0;
    return text;
}

json_t *json_location(SourceLine source) {
    json_t *location = json_pack("{so sI}", "file", json_text(source.file ? source.file : ""),
                                 "line", (json_int_t)source.line);
    if (source.column)
        json_object_set_new(location, "column", json_integer(source.column));
    return location;
}

json_t *json_dim3(Dim3 size) {
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

json_t *json_figure(double number) {
    bool whole = fabs(number) < 0x1p63 && number == floor(number);
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

char *json_spelling(const json_t *value) {
    char *text = json_dumps(value ? value : json_null(), JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (!text)
        fatal("out of memory");
    return text;
}

const char *text_of(const json_t *value) {
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *text_field(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

double number_field(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

json_int_t integer_field(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

bool flag_field(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

json_t *array_field(json_t *object, const char *key) {
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *object_field(json_t *object, const char *key) {
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void add_to_field(json_t *object, const char *key, double amount) {
    json_object_set_new(object, key, json_figure(number_field(object, key) + amount));
}

NumberKey number_key(uint64_t number) {
    NumberKey key;
    snprintf(key.text, sizeof key.text, "%" PRIu64, number);
    return key;
}

typedef struct Ranked {
    json_t *value;
    size_t position;
    int (*compare)(const json_t *, const json_t *);
} Ranked;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    int order = a->compare(a->value, b->value);
    return order ? order : ORDER(a->position, b->position);
}

void sort_array(json_t *array, int (*compare)(const json_t *, const json_t *)) {
    size_t count = json_array_size(array);
    Ranked *ranked = allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (Ranked){json_incref(json_array_get(array, i)), i, compare};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(array, i, ranked[i].value);
    free(ranked);
}
