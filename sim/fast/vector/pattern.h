/* An AccessPattern, with what it takes to recognise it again and to move it as vectors. */
#ifndef SIM_FAST_VECTOR_PATTERN_H
#define SIM_FAST_VECTOR_PATTERN_H

#include "sim/exec/observer.h"

/* The octets of one kind, joined into runs of 8, 16 or 32 lanes if all of them can be. */
typedef struct Runs {
    uint32_t starts; /* a bit for the first octet of each */
    uint32_t lanes;
} Runs;

typedef struct VectorPattern {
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
    bool predictable;    /* every regular gang's lanes will lie like this */
} VectorPattern;

/* Makes it ready to be measured. */
static inline void pattern_begin(VectorPattern *vector, const Lanes *lanes, uint32_t lane_stride) {
    vector->pattern.lanes = *lanes;
    vector->lane_stride = lane_stride;
    vector->first_lane = lanes_next(lanes, 0);
    vector->warps = lanes_warps(lanes);
    vector->predictable = false;
}

#endif
