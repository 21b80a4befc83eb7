/* Tiles whose size is fixed at compile time: part of a warp, a warp, or several warps. */
#ifndef CUSIM_GROUPS_TILES_H
#define CUSIM_GROUPS_TILES_H
#pragma clang system_header

#include "groups_lanes.h"

namespace __cusim {

template <unsigned Size> class tile_of_lanes : public cooperative_groups::thread_group {
  public:
    CUSIM_MEMBER tile_of_lanes() : thread_group(extent::lanes, __lanes()) {}

    CUSIM_DEVICE unsigned __lanes() { return ~0U >> (32 - Size) << first_lane(); }

    CUSIM_DEVICE void sync() { __syncwarp(__lanes()); }

    CUSIM_DEVICE int any(int predicate) { return __any_sync(__lanes(), predicate); }

    CUSIM_DEVICE int all(int predicate) { return __all_sync(__lanes(), predicate); }

    CUSIM_DEVICE unsigned ballot(int predicate) {
        return (__ballot_sync(__lanes(), predicate) & __lanes()) >> first_lane();
    }

    template <class Value> CUSIM_DEVICE unsigned match_any(Value value) {
        return __match_any_sync(__lanes(), value) >> first_lane();
    }

    template <class Value> CUSIM_DEVICE unsigned match_all(Value value, int &same) {
        return __match_all_sync(__lanes(), value, &same) >> first_lane();
    }

#define CUSIM_SHUFFLE(name, mode)                                                                  \
    template <class Value> CUSIM_DEVICE Value name(Value value, unsigned lane) {                   \
        return shuffle<shuffle_mode::mode>(__lanes(), value, lane, Size);                          \
    }
    CUSIM_SHUFFLE(shfl, index)
    CUSIM_SHUFFLE(shfl_up, up)
    CUSIM_SHUFFLE(shfl_down, down)
    CUSIM_SHUFFLE(shfl_xor, butterfly)
#undef CUSIM_SHUFFLE

    CUSIM_MEMBER operator cooperative_groups::coalesced_group() const {
        return cooperative_groups::coalesced_group(__lanes());
    }

  private:
    CUSIM_DEVICE unsigned first_lane() {
        return rank_in_block() & (32 - Size);
    }
};

/* Its warps exchange values through shared memory, in which each has a slot. */
template <unsigned Size> class tile_of_warps : public cooperative_groups::thread_group {
  public:
    CUSIM_MEMBER tile_of_warps() : thread_group(extent::warps, Size) {}

    CUSIM_DEVICE void sync() { sync_warps(Size); }

    /* One lane of each warp offers a value. Returns those of the first `warps` warps, combined. */
    template <class Value, class Combine>
    CUSIM_DEVICE Value __fold(Value value, bool offers, unsigned warps, Combine &&combine) {
        Value *slots = tile_slots<Value>();
        if (offers)
            slots[rank_in_block() % Size / 32] = value;
        sync();
        Value total = slots[0];
        for (unsigned warp = 1; warp < warps; warp++)
            total = combine(total, slots[warp]);
        sync();
        return total;
    }

    /* Every thread must ask for the same rank. */
    template <class Value> CUSIM_DEVICE Value shfl(Value value, unsigned rank) {
        return __fold(value, rank_in_block() % Size == rank, rank / 32 + 1,
                      [](const Value &, const Value &later) { return later; });
    }

    CUSIM_DEVICE int any(int predicate) {
        return __fold(__any_sync(~0U, predicate), lane() == 0, Size / 32,
                      [](int x, int y) { return x | y; });
    }

    CUSIM_DEVICE int all(int predicate) { return !any(!predicate); }

  private:
    template <class Value> CUSIM_DEVICE Value *tile_slots() {
        alignas(Value) __shared__ char slots[32 * sizeof(Value)];
        return (Value *)slots + rank_in_block() / Size * (Size / 32);
    }
};

} // namespace __cusim

namespace cooperative_groups {

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void>
    : public std::conditional<(Size <= 32), __cusim::tile_of_lanes<Size>,
                              __cusim::tile_of_warps<Size>>::type {
    static_assert(Size >= 1 && Size <= 1024 && !(Size & (Size - 1)),
                  "the size of a tile must be a power of two, up to 1024");

  public:
    CUSIM_MEMBER explicit thread_block_tile(unsigned parent_rank, unsigned parent_size)
        : rank_(parent_rank / Size), groups_((parent_size + Size - 1) / Size) {}

    CUSIM_DEVICE unsigned thread_rank() { return __cusim::rank_in_block() % Size; }

    CUSIM_DEVICE constexpr unsigned num_threads() { return Size; }

    CUSIM_DEVICE constexpr unsigned size() { return Size; }

    CUSIM_MEMBER unsigned meta_group_rank() const { return rank_; }

    CUSIM_MEMBER unsigned meta_group_size() const { return groups_; }

  private:
    unsigned rank_, groups_;
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
  public:
    CUSIM_MEMBER explicit thread_block_tile(const Parent &parent)
        : thread_block_tile<Size>(parent.thread_rank(), parent.size()) {}
};

template <unsigned Size, class Parent>
CUSIM_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(parent);
}

CUSIM_DEVICE thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(0, 1);
}

/* Where CUDA 11 kept tiles of several warps. */
namespace experimental {
template <unsigned Bytes = 8, unsigned MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

} // namespace cooperative_groups

#endif
