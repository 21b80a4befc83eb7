#include "sim/exec/shape.h"

#include "sim/exec/foresight.h"
#include "sim/exec/slot.h"

#include <stdlib.h>

static void begin_shape(Shape *shape, const Lanes *lanes, uint32_t lane_stride) {
    shape->pattern.lanes = *lanes;
    shape->lane_stride = lane_stride;
    shape->first_lane = lanes_next(lanes, 0);
    shape->warps = lanes_warps(lanes);
}

static bool finish_shape(Shape *shape, Gang *gang, const Instruction *access, uint32_t scale) {
    int64_t below = (int64_t)shape->least_delta * scale;
    int64_t above = (int64_t)shape->greatest_delta * scale;
    if (below < -MAX_REACH || above > MAX_REACH)
        return false;
    shape->reach_below = (int32_t)below;
    shape->reach_above = (int32_t)above;
    shape->pattern.version = ++slot_of(gang)->shapes_made;
    gang->kit->describe(shape, scale, access->memory.bytes);
    return true;
}

void shape_from_addresses(Shape *shape, Gang *gang, const Instruction *access, const Lanes *lanes,
                          const uint64_t *addresses, uint32_t lane_stride) {
    begin_shape(shape, lanes, lane_stride);
    gang->kit->measure(shape, (const uint8_t *)addresses, sizeof *addresses);
    finish_shape(shape, gang, access, 1);
}

static bool is_for(const Shape *shape, const Gang *gang, uint32_t lane_stride) {
    return shape && shape->lane_stride == lane_stride &&
           (shape->activation == gang->activation ||
            lanes_equal(&shape->pattern.lanes, &gang->active));
}

static Shape *remembered(const ShapeCache *cache, const Gang *gang, uint32_t lane_stride) {
    if (is_for(cache->latest, gang, lane_stride))
        return cache->latest;
    for (unsigned way = 0; way < SHAPE_WAYS && cache->ways[way]; way++)
        if (is_for(cache->ways[way], gang, lane_stride))
            return cache->ways[way];
    return NULL;
}

static Shape *make_room(ShapeCache *cache) {
    Shape **way = &cache->ways[cache->next_way];
    cache->next_way = (cache->next_way + 1) % SHAPE_WAYS;
    if (!*way)
        *way = allocate_aligned(sizeof(Shape));
    return *way;
}

/* The one of base and index that varies, or null. */
static const Operand *spreading_operand(const Instruction *access) {
    return access->in[INDEX].step  ? &access->in[INDEX]
           : access->in[BASE].step ? &access->in[BASE]
                                   : NULL;
}

static bool measure(Shape *shape, Gang *gang, const Instruction *access, uint32_t lane_stride) {
    static const uint32_t alike[GANG_LANES];
    const Operand *spreading = spreading_operand(access);
    const uint8_t *row = spreading ? gang->registers + spreading->offset : (const uint8_t *)alike;
    uint32_t scale = spreading == &access->in[INDEX] ? access->memory.scale : 1;
    begin_shape(shape, &gang->active, lane_stride);
    if (gang->kit->measure(shape, row, spreading ? spreading->bytes : sizeof *alike) &&
        finish_shape(shape, gang, access, scale))
        return true;
    shape->pattern.lanes = (Lanes){0};
    shape->activation = UINT64_MAX;
    return false;
}

/* Deltas are taken modulo 2^32, so they mean nothing if the indices lie on both sides of a wrap. */
static bool index_wraps(const Shape *shape, const Gang *gang, const Instruction *access) {
    if (!access->in[INDEX].step)
        return false;
    uint32_t first = (uint32_t)lane_value(gang, &access->in[INDEX], shape->first_lane);
    int64_t rank = access->memory.signed_index ? first ^ 0x80000000U : first;
    return rank + shape->least_delta < 0 || rank + shape->greatest_delta > UINT32_MAX;
}

static bool is_lawful(const Gang *gang, const Instruction *access) {
    return access->memory.law == LAW_FIXED || (access->memory.law == LAW_AFFINE && gang->regular);
}

/* Compares the lanes with the remembered shape, if there is one, or else measures them anew. */
__attribute__((noinline)) static Shape *look_at_lanes(Gang *gang, const Instruction *access,
                                                      Shape *shape, uint32_t lane_stride) {
    const Operand *spreading = spreading_operand(access);
    if (access->sketched)
        foresee_every_lane(gang);
    if (!shape || !spreading ||
        !gang->kit->fits(shape, gang->registers + spreading->offset, spreading->bytes)) {
        shape = shape ? shape : make_room(&gang->shapes[access->memory.pattern]);
        shape->lawful = false;
        if (!measure(shape, gang, access, lane_stride))
            return NULL;
    }
    shape->lawful |= is_lawful(gang, access);
    return shape;
}

const Shape *shape_of(Gang *gang, const Instruction *access, uint32_t lane_stride) {
    ShapeCache *cache = &gang->shapes[access->memory.pattern];
    if (access->memory.repeats_lanes && !gang->interleaved && cache->latest &&
        cache->latest->lane_stride == lane_stride)
        return cache->latest;
    Shape *shape = remembered(cache, gang, lane_stride);
    if (!shape || !shape->lawful || !is_lawful(gang, access))
        shape = look_at_lanes(gang, access, shape, lane_stride);
    if (shape)
        shape->activation = gang->activation;
    return cache->latest = shape && !index_wraps(shape, gang, access) ? shape : NULL;
}

void shape_cache_free(ShapeCache *cache) {
    for (unsigned way = 0; way < SHAPE_WAYS; way++)
        free(cache->ways[way]);
}
