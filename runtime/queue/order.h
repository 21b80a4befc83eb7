/*
 * Who comes after whom. Tasks are numbered from 1 as the host issues them, and each stream has a
 * slot. A TaskOrder holds, for each slot, the latest task of that stream that something comes
 * after.
 */
#ifndef RUNTIME_QUEUE_ORDER_H
#define RUNTIME_QUEUE_ORDER_H

#include "sim/base/base.h"

typedef VECTOR(uint64_t) TaskOrder;

static inline uint64_t order_at(const TaskOrder *order, size_t slot) {
    return slot < order->count ? order->items[slot] : 0;
}

static inline void order_raise(TaskOrder *order, size_t slot, uint64_t task) {
    while (order->count <= slot)
        PUSH(*order, 0);
    if (order->items[slot] < task)
        order->items[slot] = task;
}

static inline void order_join(TaskOrder *order, const TaskOrder *other) {
    for (size_t slot = 0; slot < other->count; slot++)
        order_raise(order, slot, other->items[slot]);
}

static inline bool order_covers(const TaskOrder *order, const TaskOrder *other) {
    for (size_t slot = 0; slot < other->count; slot++)
        if (order_at(order, slot) < other->items[slot])
            return false;
    return true;
}

#endif
