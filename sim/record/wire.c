/* A value is a byte with its json_type, and then: a number's 8 bytes; a string and its zero byte;
 * or 8 bytes with the size of an array or object, and its elements, or keys and values by turns. */
#include "sim/record/wire.h"

#include <string.h>

enum { DEEPEST = 32 };

static void put(WireBytes *out, const void *bytes, size_t size) {
    if (out->size + size > out->capacity) {
        out->capacity = 2 * (out->size + size) + 256;
        out->bytes = reallocate(out->bytes, out->capacity, 1);
    }
    memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static void put_text(WireBytes *out, const char *text) {
    put(out, text, strlen(text) + 1);
}

static void encode(WireBytes *out, const json_t *value) {
    put(out, &(uint8_t){json_typeof(value)}, 1);
    if (json_is_integer(value))
        put(out, &(int64_t){json_integer_value(value)}, sizeof(int64_t));
    else if (json_is_real(value))
        put(out, &(double){json_real_value(value)}, sizeof(double));
    else if (json_is_string(value))
        put_text(out, json_string_value(value));
    else if (json_is_array(value) || json_is_object(value))
        put(out, &(uint64_t){json_array_size(value) + json_object_size(value)}, sizeof(uint64_t));
    EACH_JSON(element, value) {
        encode(out, element);
    }
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)value, key, member) {
        put_text(out, key);
        encode(out, member);
    }
}

WireBytes wire_encode(const json_t *value) {
    WireBytes out = {0};
    encode(&out, value ? value : json_null());
    return out;
}

typedef struct WireReader {
    const char *at, *end;
} WireReader;

static bool take(WireReader *in, void *bytes, size_t size) {
    if ((size_t)(in->end - in->at) < size)
        return false;
    memcpy(bytes, in->at, size);
    in->at += size;
    return true;
}

static const char *take_text(WireReader *in) {
    const char *text = in->at, *zero = memchr(text, 0, (size_t)(in->end - text));
    in->at = zero ? zero + 1 : in->end;
    return zero ? text : NULL;
}

static json_t *decode(WireReader *in, unsigned depth);

/* Takes the empty array or object over. Jansson refuses a null key or value. */
static json_t *fill(json_t *container, WireReader *in, unsigned depth) {
    uint64_t count = 0;
    bool ok = depth < DEEPEST && take(in, &count, sizeof count);
    for (; ok && count; count--) {
        const char *key = json_is_object(container) ? take_text(in) : NULL;
        json_t *value = decode(in, depth + 1);
        ok = (json_is_object(container) ? json_object_set_new(container, key, value)
                                        : json_array_append_new(container, value)) == 0;
    }
    if (ok)
        return container;
    json_decref(container);
    return NULL;
}

static json_t *decode(WireReader *in, unsigned depth) {
    uint8_t type = 0;
    int64_t integer = 0;
    double real = 0;
    if (!take(in, &type, 1))
        return NULL;
    switch (type) {
    case JSON_OBJECT:
        return fill(json_object(), in, depth);
    case JSON_ARRAY:
        return fill(json_array(), in, depth);
    case JSON_STRING:
        return json_string(take_text(in));
    case JSON_INTEGER:
        return take(in, &integer, sizeof integer) ? json_integer(integer) : NULL;
    case JSON_REAL:
        return take(in, &real, sizeof real) ? json_real(real) : NULL;
    case JSON_TRUE:
    case JSON_FALSE:
        return json_boolean(type == JSON_TRUE);
    default:
        return type == JSON_NULL ? json_null() : NULL;
    }
}

json_t *wire_decode(const char *bytes, size_t size) {
    WireReader in = {bytes, bytes + size};
    json_t *value = decode(&in, 0);
    if (in.at == in.end)
        return value;
    json_decref(value);
    return NULL;
}
