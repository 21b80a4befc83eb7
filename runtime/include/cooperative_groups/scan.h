/* Prefix sums over a tile or a coalesced group, and the operators that they and reduce take. */
#ifndef CUSIM_COOPERATIVE_GROUPS_SCAN_H
#define CUSIM_COOPERATIVE_GROUPS_SCAN_H
#pragma GCC system_header

#include "../cooperative_groups.h"

#ifdef __CUDA__
namespace __cusim {

template <class Group, class Value, class Combine>
CUSIM_DEVICE Value scan(const Group &group, Value value, Combine &combine) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        Value before = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = combine(before, value);
    }
    return value;
}

/* A thread's inclusive result, and that of the thread before it, if there is one. */
template <class Value> struct prefixes { Value inclusive, exclusive; };

template <class Group, class Value, class Combine>
CUSIM_DEVICE auto scan_both(const Group &group, Value value, Combine &combine)
    -> prefixes<decltype(group.shfl_up(value, 1))> {
    Value inclusive = scan(group, value, combine);
    return {inclusive, group.shfl_up(inclusive, 1)};
}

template <unsigned Size, class Value, class Combine>
CUSIM_DEVICE prefixes<Value> scan_both(const tile_of_warps<Size> &tile, Value value,
                                       Combine &combine) {
    prefixes<Value> own =
        scan_both(cooperative_groups::thread_block_tile<32>(0, 32), value, combine);
    unsigned warp = rank_in_block() % Size / 32;
    Value before = tile.__fold(own.inclusive, lane() == 31, warp, combine);
    if (warp == 0)
        return own;
    return {combine(before, own.inclusive),
            lane() ? Value(combine(before, own.exclusive)) : before};
}

} // namespace __cusim

namespace cooperative_groups {

#define CUSIM_OPERATOR(name, expression)                                                           \
    template <class Value> struct name {                                                           \
        CUSIM_MEMBER Value operator()(Value x, Value y) const { return expression; }               \
    };
CUSIM_OPERATOR(plus, x + y)
CUSIM_OPERATOR(less, y < x ? y : x)
CUSIM_OPERATOR(greater, x < y ? y : x)
CUSIM_OPERATOR(bit_and, x &y)
CUSIM_OPERATOR(bit_or, x | y)
CUSIM_OPERATOR(bit_xor, x ^ y)
#undef CUSIM_OPERATOR

template <class Group, class Value, class Combine = plus<Value>>
CUSIM_DEVICE Value inclusive_scan(const Group &group, Value value, Combine combine = {}) {
    return __cusim::scan_both(group, value, combine).inclusive;
}

template <class Group, class Value, class Combine = plus<Value>>
CUSIM_DEVICE Value exclusive_scan(const Group &group, Value value, Combine combine = {}) {
    Value before = __cusim::scan_both(group, value, combine).exclusive;
    return group.thread_rank() ? before : Value{};
}

} // namespace cooperative_groups

namespace __cusim {

/* Combines a value into a cuda::atomic or a cuda::atomic_ref, and returns what that held. */
template <class Atomic, class Value, class Combine>
CUSIM_DEVICE Value update(Atomic &atomic, Value value, Combine &combine) {
    return atomic.__update([&](Value old) { return combine(old, value); });
}

template <class Atomic, class Value>
CUSIM_DEVICE Value update(Atomic &atomic, Value value, cooperative_groups::plus<Value> &) {
    return atomic.fetch_add(value, Atomic::__relaxed);
}

/* Both prefixes, continued from the atomic's value, into which the group's total then goes. */
template <class Group, class Atomic, class Value, class Combine>
CUSIM_DEVICE prefixes<Value> scan_update(const Group &group, Atomic &atomic, Value value,
                                         Combine &combine) {
    prefixes<Value> own = scan_both(group, value, combine);
    if (group.thread_rank() == group.size() - 1)
        value = update(atomic, own.inclusive, combine);
    Value before = group.shfl(value, group.size() - 1);
    return {combine(before, own.inclusive),
            group.thread_rank() ? Value(combine(before, own.exclusive)) : before};
}

} // namespace __cusim

namespace cooperative_groups {

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
CUSIM_DEVICE Value inclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                         Combine combine = {}) {
    return __cusim::scan_update(group, atomic, value, combine).inclusive;
}

template <class Group, class Atomic, class Value, class Combine = plus<Value>>
CUSIM_DEVICE Value exclusive_scan_update(const Group &group, Atomic &&atomic, Value value,
                                         Combine combine = {}) {
    return __cusim::scan_update(group, atomic, value, combine).exclusive;
}

} // namespace cooperative_groups
#endif

#endif
