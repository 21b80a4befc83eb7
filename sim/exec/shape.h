/*
 * Most accesses spread their lanes just as they did the last time, only from another start. So a
 * gang remembers each access's shape, and one comparison then stands for all lanes' bounds tests.
 */
#ifndef SIM_EXEC_SHAPE_H
#define SIM_EXEC_SHAPE_H

#include "sim/exec/observer.h"

#include <string.h>

/* No lane of a shape is further than this from the first, in bytes. */
enum { MAX_REACH = 1 << 30 };

/* The octets of one kind, joined into runs of 8, 16 or 32 lanes if all of them can be. */
typedef struct Runs {
    uint32_t starts; /* a bit for the first octet of each */
    uint32_t lanes;
} Runs;

typedef struct Shape {
    AccessPattern pattern;
    /* The register that spreads the lanes, less its value in the first lane. */
    _Alignas(64) int32_t delta[GANG_LANES];
    int32_t least_delta, greatest_delta;
    int32_t reach_below, reach_above; /* the same in bytes */
    uint32_t lane_stride;             /* between the threads' own copies of local memory, or 0 */
    uint32_t first_lane;
    uint32_t warps, octets; /* a bit for each that has an active lane */
    Runs consecutive, same;
    uint64_t activation; /* of the gang, when these lanes last used it */
    bool lawful;         /* every regular gang's lanes will lie like this */
} Shape;

/* One access has a shape for each set of lanes, as the steps of a tree reduction do. */
enum { SHAPE_WAYS = 10 };

typedef struct ShapeCache {
    Shape *latest; /* null unless it is that of the latest access */
    Shape *ways[SHAPE_WAYS];
    unsigned next_way;
} ShapeCache;

/* The shape of the active lanes, or null if they lie too far apart. */
const Shape *shape_of(Gang *gang, const Instruction *access, uint32_t lane_stride);

/* Builds a shape for some lanes, none beyond MAX_REACH, from the address of each. */
void shape_from_addresses(Shape *shape, Gang *gang, const Instruction *access, const Lanes *lanes,
                          const uint64_t *addresses, uint32_t lane_stride);

void shape_cache_free(ShapeCache *cache);

static inline uint64_t read_element(const void *at, unsigned bytes) {
    return bytes == 4   ? *(const uint32_t *)at
           : bytes == 8 ? *(const uint64_t *)at
           : bytes == 2 ? *(const uint16_t *)at
                        : *(const uint8_t *)at;
}

static inline uint64_t extend_bits(uint64_t bits, unsigned bytes, bool is_signed) {
    unsigned spare = 64 - 8 * bytes;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits;
}

#endif
