/* Groups made of any of a warp's lanes. */
#ifndef CUSIM_GROUPS_LANES_H
#define CUSIM_GROUPS_LANES_H
#pragma clang system_header

#include "groups.h"

namespace __cusim {

enum class shuffle_mode { index, up, down, butterfly };

template <shuffle_mode Mode>
CUSIM_DEVICE void shuffle_bytes(unsigned, char *, unsigned, int, std::integral_constant<int, 0>) {}

template <shuffle_mode Mode, int Bytes>
CUSIM_DEVICE void shuffle_bytes(unsigned mask, char *bytes, unsigned lane, int width,
                                std::integral_constant<int, Bytes>) {
    constexpr int taken = Bytes < 4 ? Bytes : 4;
    unsigned word = 0;
    __builtin_memcpy(&word, bytes, taken);
    word = Mode == shuffle_mode::index  ? __shfl_sync(mask, word, lane, width)
           : Mode == shuffle_mode::up   ? __shfl_up_sync(mask, word, lane, width)
           : Mode == shuffle_mode::down ? __shfl_down_sync(mask, word, lane, width)
                                        : __shfl_xor_sync(mask, word, lane, width);
    __builtin_memcpy(bytes, &word, taken);
    shuffle_bytes<Mode>(mask, bytes + taken, lane, width,
                        std::integral_constant<int, Bytes - taken>());
}

/* Shuffles a value of any type, a word at a time. */
template <shuffle_mode Mode, class Value>
CUSIM_DEVICE Value shuffle(unsigned mask, Value value, unsigned lane, int width = 32) {
    shuffle_bytes<Mode>(mask, (char *)&value, lane, width,
                        std::integral_constant<int, sizeof value>());
    return value;
}

} // namespace __cusim

namespace cooperative_groups {

class coalesced_group : public thread_group {
  public:
    CUSIM_MEMBER explicit coalesced_group(unsigned mask, unsigned rank = 0, unsigned groups = 1)
        : thread_group(extent::lanes, mask), rank_(rank), groups_(groups) {}

    CUSIM_MEMBER void sync() const { __syncwarp(members_); }

    CUSIM_MEMBER unsigned thread_rank() const { return __popc(members_ & __cusim::lanes_below()); }

    CUSIM_MEMBER unsigned num_threads() const { return __popc(members_); }

    CUSIM_MEMBER unsigned size() const { return num_threads(); }

    CUSIM_MEMBER unsigned meta_group_rank() const { return rank_; }

    CUSIM_MEMBER unsigned meta_group_size() const { return groups_; }

    CUSIM_MEMBER int any(int predicate) const { return __any_sync(members_, predicate); }

    CUSIM_MEMBER int all(int predicate) const { return __all_sync(members_, predicate); }

    CUSIM_MEMBER unsigned ballot(int predicate) const {
        return by_rank(__ballot_sync(members_, predicate));
    }

    template <class Value> CUSIM_MEMBER unsigned match_any(Value value) const {
        return by_rank(__match_any_sync(members_, value));
    }

    template <class Value> CUSIM_MEMBER unsigned match_all(Value value, int &same) const {
        return by_rank(__match_all_sync(members_, value, &same));
    }

    /* A thread that asks for a rank outside the group keeps its own value. */
    template <class Value> CUSIM_MEMBER Value shfl(Value value, unsigned rank) const {
        unsigned lane = rank < size() ? __fns(members_, 0, rank + 1) : __cusim::lane();
        return __cusim::shuffle<__cusim::shuffle_mode::index>(members_, value, lane);
    }

    template <class Value> CUSIM_MEMBER Value shfl_up(Value value, unsigned distance) const {
        return shfl(value, thread_rank() - distance);
    }

    template <class Value> CUSIM_MEMBER Value shfl_down(Value value, unsigned distance) const {
        return shfl(value, thread_rank() + distance);
    }

  private:
    /* Turns a bit for each lane into a bit for each rank. */
    CUSIM_MEMBER unsigned by_rank(unsigned lanes) const {
        unsigned ranks = 0;
        for (; lanes; lanes &= lanes - 1)
            ranks |= 1U << __popc(members_ & ((lanes & -lanes) - 1));
        return ranks;
    }

    unsigned rank_, groups_;
};

CUSIM_DEVICE coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

/* Tiles whose size is chosen at run time: a power of two, up to 32. */
CUSIM_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    if (size == 0 || size > 32 || size & (size - 1))
        __trap();
    unsigned lanes = parent.__lanes(), first = __popc(lanes & __cusim::lanes_below()) & -size;
    unsigned start = __fns(lanes, 0, first + 1);
    unsigned end = first + size < __popc(lanes) ? __fns(lanes, 0, first + size + 1) : 32;
    return coalesced_group(lanes & ((1ULL << end) - (1ULL << start)), parent.thread_rank() / size,
                           (parent.size() + size - 1) / size);
}

template <class Group, class Label>
CUSIM_DEVICE coalesced_group labeled_partition(const Group &parent, Label label) {
    unsigned peers = __match_any_sync(parent.__lanes(), (unsigned long long)label);
    unsigned leaders = __ballot_sync(parent.__lanes(), !(peers & __cusim::lanes_below()));
    return coalesced_group(peers, __popc(leaders & ((peers & -peers) - 1)), __popc(leaders));
}

template <class Group>
CUSIM_DEVICE coalesced_group binary_partition(const Group &parent, bool predicate) {
    unsigned lanes = parent.__lanes(), chosen = __ballot_sync(lanes, predicate);
    if (chosen == 0 || chosen == lanes)
        return coalesced_group(lanes);
    return coalesced_group(predicate ? chosen : lanes & ~chosen, predicate, 2);
}

} // namespace cooperative_groups

#endif
