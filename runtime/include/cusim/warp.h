/* What the lanes of a warp do together: shuffles, votes, matches and reductions. */
#ifndef CUSIM_WARP_H
#define CUSIM_WARP_H
#pragma clang system_header

#include "traits.h"

CUSIM_DEVICE unsigned __activemask() {
    unsigned mask;
    asm volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

/* The forms without _sync take whichever lanes happen to run together. */
#define CUSIM_REMOVED(name)                                                                        \
    __attribute__((deprecated("GPUs from Volta on do not have it: use " #name "_sync")))

/* The last operand of PTX's shuffle packs the segment's width with the lane at which it ends. */
#define CUSIM_SHUFFLE(name, mode, Lane, last_lane)                                                 \
    CUSIM_DEVICE int name##_sync(unsigned mask, int value, Lane lane, int width = 32) {            \
        return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (32 - width) << 8 | last_lane);    \
    }                                                                                              \
    CUSIM_DEVICE float name##_sync(unsigned mask, float value, Lane lane, int width = 32) {        \
        return __nvvm_shfl_sync_##mode##_f32(mask, value, lane, (32 - width) << 8 | last_lane);    \
    }                                                                                              \
    CUSIM_DEVICE __cusim_u64 name##_sync(unsigned mask, __cusim_u64 value, Lane lane,              \
                                         int width = 32) {                                         \
        unsigned low = name##_sync(mask, (int)value, lane, width);                                 \
        unsigned high = name##_sync(mask, (int)(value >> 32), lane, width);                        \
        return (__cusim_u64)high << 32 | low;                                                      \
    }                                                                                              \
    CUSIM_SHUFFLE_AS(name, Lane, unsigned, int)                                                    \
    CUSIM_SHUFFLE_AS(name, Lane, long, __cusim_u64)                                                \
    CUSIM_SHUFFLE_AS(name, Lane, unsigned long, __cusim_u64)                                       \
    CUSIM_SHUFFLE_AS(name, Lane, long long, __cusim_u64)                                           \
    CUSIM_SHUFFLE_AS(name, Lane, double, __cusim_u64)                                              \
    template <class Value>                                                                         \
    CUSIM_REMOVED(name)                                                                            \
    CUSIM_DEVICE auto name(Value value, Lane lane, int width = 32)                                 \
        ->decltype(name##_sync(0, value, lane)) {                                                  \
        return name##_sync(__activemask(), value, lane, width);                                    \
    }

#define CUSIM_SHUFFLE_AS(name, Lane, Value, Bits)                                                  \
    CUSIM_DEVICE Value name##_sync(unsigned mask, Value value, Lane lane, int width = 32) {        \
        return __builtin_bit_cast(                                                                 \
            Value, name##_sync(mask, __builtin_bit_cast(Bits, value), lane, width));               \
    }

CUSIM_SHUFFLE(__shfl, idx, int, 31)
CUSIM_SHUFFLE(__shfl_up, up, unsigned, 0)
CUSIM_SHUFFLE(__shfl_down, down, unsigned, 31)
CUSIM_SHUFFLE(__shfl_xor, bfly, int, 31)
#undef CUSIM_SHUFFLE_AS
#undef CUSIM_SHUFFLE

#define CUSIM_VOTE(Result, name, mode)                                                             \
    CUSIM_DEVICE Result name##_sync(unsigned mask, int predicate) {                                \
        return __nvvm_vote_##mode##_sync(mask, predicate);                                         \
    }                                                                                              \
    CUSIM_REPLACEABLE CUSIM_REMOVED(name)                                                          \
    CUSIM_DEVICE Result name(int predicate) {                                                      \
        return name##_sync(__activemask(), predicate);                                             \
    }
CUSIM_VOTE(int, __all, all)
CUSIM_VOTE(int, __any, any)
CUSIM_VOTE(int, __uni, uni)
CUSIM_VOTE(unsigned, __ballot, ballot)
#undef CUSIM_VOTE
#undef CUSIM_REMOVED

#define CUSIM_MATCH(Value, Bits, type)                                                             \
    CUSIM_DEVICE unsigned __match_any_sync(unsigned mask, Value value) {                           \
        unsigned peers;                                                                            \
        asm volatile("match.any.sync" type " %0, %1, %2;"                                          \
                     : "=r"(peers)                                                                 \
                     : CUSIM_HOLDS_##Bits(__builtin_bit_cast(Bits, value)), "r"(mask));            \
        return peers;                                                                              \
    }                                                                                              \
    CUSIM_DEVICE unsigned __match_all_sync(unsigned mask, Value value, int *same) {                \
        unsigned peers;                                                                            \
        asm volatile("match.all.sync" type " %0, %1, %2;"                                          \
                     : "=r"(peers)                                                                 \
                     : CUSIM_HOLDS_##Bits(__builtin_bit_cast(Bits, value)), "r"(mask));            \
        *same = peers != 0;                                                                        \
        return peers;                                                                              \
    }
CUSIM_MATCH(int, int, ".b32")
CUSIM_MATCH(unsigned, int, ".b32")
CUSIM_MATCH(float, int, ".b32")
CUSIM_MATCH(long, long, ".b64")
CUSIM_MATCH(unsigned long, long, ".b64")
CUSIM_MATCH(long long, long, ".b64")
CUSIM_MATCH(unsigned long long, long, ".b64")
CUSIM_MATCH(double, long, ".b64")
#undef CUSIM_MATCH

#define CUSIM_REDUCE(name, Value, operation)                                                       \
    CUSIM_DEVICE Value name(unsigned mask, Value value) {                                          \
        Value result;                                                                              \
        asm volatile("redux.sync." operation " %0, %1, %2;"                                        \
                     : "=r"(result)                                                                \
                     : "r"(value), "r"(mask));                                                     \
        return result;                                                                             \
    }
CUSIM_REDUCE(__reduce_add_sync, int, "add.s32")
CUSIM_REDUCE(__reduce_min_sync, int, "min.s32")
CUSIM_REDUCE(__reduce_max_sync, int, "max.s32")
CUSIM_REDUCE(__reduce_add_sync, unsigned, "add.u32")
CUSIM_REDUCE(__reduce_min_sync, unsigned, "min.u32")
CUSIM_REDUCE(__reduce_max_sync, unsigned, "max.u32")
CUSIM_REDUCE(__reduce_and_sync, unsigned, "and.b32")
CUSIM_REDUCE(__reduce_or_sync, unsigned, "or.b32")
CUSIM_REDUCE(__reduce_xor_sync, unsigned, "xor.b32")
#undef CUSIM_REDUCE

#endif
