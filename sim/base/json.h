/* Putting values into JSON and getting them out. */
#ifndef SIM_BASE_JSON_H
#define SIM_BASE_JSON_H

#include "sim/base/base.h"

#include <jansson.h>

/* A string from any bytes: one that is not UTF-8 is spelled \xNN. Null gives null. */
json_t *json_text(const char *bytes);

/* The bytes that json_text() was given. Free them. */
char *text_bytes(const char *text);

/* Cuts the white space off the end, in place, and skips that at the start. */
char *trim_spaces(char *text);

/* {"file", "line"}, with "column" where it is known. */
json_t *json_location(SourceLine source);

json_t *json_dim3(Dim3 size);

/* An integer if the number is whole, and null if it is not finite. */
json_t *json_figure(double number);

/* The value as JSON text on one line. Free it. */
char *json_spelling(const json_t *value);

/* A saved record may hold anything, so a field that is missing or of another type reads as "", 0
 * or false. Jansson's own getters and loops are as tolerant. */
const char *text_of(const json_t *value);
const char *text_field(const json_t *object, const char *key);
double number_field(const json_t *object, const char *key);
json_int_t integer_field(const json_t *object, const char *key);
bool flag_field(const json_t *object, const char *key);

/* The field, created empty if it is missing. */
json_t *array_field(json_t *object, const char *key);
json_t *object_field(json_t *object, const char *key);

void add_to_field(json_t *object, const char *key, double amount);

/* A number as the key of an object. */
typedef struct NumberKey {
    char text[sizeof "18446744073709551615"];
} NumberKey;

NumberKey number_key(uint64_t number);

/* A stable sort in place. */
void sort_array(json_t *array, int (*compare)(const json_t *, const json_t *));

/* Loops with `item` as each element of a JSON array in turn. */
#define EACH_JSON(item, array)                                                                     \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)           \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
