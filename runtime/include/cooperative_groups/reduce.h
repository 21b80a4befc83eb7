/* Reductions over a tile or a coalesced group. Every member gets the result. */
#ifndef CUSIM_COOPERATIVE_GROUPS_REDUCE_H
#define CUSIM_COOPERATIVE_GROUPS_REDUCE_H
#pragma GCC system_header

#include "scan.h"

#ifdef __CUDA__
namespace __cusim {

template <class Value, class Combine>
CUSIM_DEVICE Value reduce_in(const cooperative_groups::coalesced_group &group, Value value,
                             Combine &combine) {
    return group.shfl(scan(group, value, combine), group.size() - 1);
}

template <unsigned Size, class Value, class Combine>
CUSIM_DEVICE Value reduce_in(const tile_of_lanes<Size> &tile, Value value, Combine &combine) {
#pragma unroll
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <unsigned Size, class Value, class Combine>
CUSIM_DEVICE Value reduce_in(const tile_of_warps<Size> &tile, Value value, Combine &combine) {
    return tile.__fold(reduce_in(tile_of_lanes<32>(), value, combine), lane() == 0, Size / 32,
                       combine);
}

} // namespace __cusim

namespace cooperative_groups {

template <class Group, class Value, class Combine>
CUSIM_DEVICE auto reduce(const Group &group, Value value, Combine combine) ->
    typename std::decay<decltype(combine(value, value))>::type {
    typename std::decay<decltype(combine(value, value))>::type converted = value;
    return __cusim::reduce_in(group, converted, combine);
}

template <class Group, class Atomic, class Value, class Combine>
CUSIM_DEVICE void reduce_update_async(const Group &group, Atomic &&atomic, Value value,
                                      Combine combine) {
    auto total = reduce(group, value, combine);
    if (group.thread_rank() == 0)
        __cusim::update(atomic, total, combine);
}

template <class Group, class Atomic, class Value, class Combine>
CUSIM_DEVICE void reduce_store_async(const Group &group, Atomic &&atomic, Value value,
                                     Combine combine) {
    auto total = reduce(group, value, combine);
    if (group.thread_rank() == 0)
        atomic.store(total, atomic.__relaxed);
}

template <class Group, class Total, class Value, class Combine>
CUSIM_DEVICE void reduce_store_async(const Group &group, Total *to, Value value, Combine combine) {
    auto total = reduce(group, value, combine);
    if (group.thread_rank() == 0)
        *to = total;
}

} // namespace cooperative_groups
#endif

#endif
