/* JSON values as the bytes of an event. As text they would cost four times what a small launch
 * costs to profile. Both ends are on one machine, so numbers keep its byte order. */
#ifndef SIM_RECORD_WIRE_H
#define SIM_RECORD_WIRE_H

#include "sim/base/json.h"

typedef struct WireBytes {
    char *bytes;
    size_t size, capacity;
} WireBytes;

/* Free the bytes. */
WireBytes wire_encode(const json_t *value);

/* Null unless the bytes are exactly one value. */
json_t *wire_decode(const char *bytes, size_t size);

#endif
