// Warp intrinsics, voting barriers, atomics and cooperative groups, on edge values.
#include "sweep.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

constexpr unsigned All = 0xffffffff;

#define SHUFFLES(width)                                                                            \
    ROW(__shfl_sync(All, i, j, width)) ROW(__shfl_xor_sync(All, i, j & 31, width))                 \
    ROW(__shfl_up_sync(All, i, y % 32, width)) ROW(__shfl_down_sync(All, i, y % 32, width))

// Each thread has a cell of its own in each space. The row is what the operation leaves there.
__device__ u64 global_cells[Threads];
#define LEFT(cell, name, first, ...)                                                               \
    ([&] {                                                                                         \
        auto value = first, *address = (decltype(value) *)cell;                                    \
        *address = value;                                                                          \
        return bits(name(address, __VA_ARGS__)) == bits(value) ? result_bits(*address) : 12345;    \
    }())
#define ATOMIC(name, ...)                                                                          \
    table.add("global " #name "(" #__VA_ARGS__ ")", LEFT(global, name, __VA_ARGS__));              \
    table.add("shared " #name "(" #__VA_ARGS__ ")", LEFT(shared, name, __VA_ARGS__));

#define GROUP(group)                                                                               \
    ROW(group.thread_rank() + 100 * group.size()) ROW(group.shfl(I, y % group.size()))             \
    ROW(group.ballot(x & 2)) ROW(group.any(x == 3) + 2 * group.all(x != 3))                        \
    ROW(group.match_any(x % 3)) ROW(cg::reduce(group, x, cg::plus<unsigned>()))                    \
    ROW(cg::reduce(group, I, cg::less<s64>())) ROW(cg::inclusive_scan(group, x))                   \
    ROW(cg::exclusive_scan(group, x))

__device__ void evaluate(Table &table, const Operands &in) {
    const unsigned x = in.s32[0], y = in.s32[1], z = in.s32[2];
    const int i = x, j = y;
    const u64 X = in.s64[0], Y = in.s64[1];
    const s64 I = X, J = Y;
    const float f = __uint_as_float(in.f32[0]), g = __uint_as_float(in.f32[1]);
    const double F = __longlong_as_double(in.f64[0]), G = __longlong_as_double(in.f64[1]);
    ROW(x) ROW(y) ROW(z) ROW(f) ROW(g)

    SHUFFLES(32) SHUFFLES(8) SHUFFLES(1)
    ROW(__shfl_up_sync(All, i, y)) ROW(__shfl_down_sync(All, i, y)) ROW(__shfl_xor_sync(All, i, j))
    ROW(__shfl_sync(All, f, z)) ROW(__shfl_xor_sync(All, F, 5)) ROW(__shfl_down_sync(All, I, 3, 16))
    ROW(__ballot_sync(All, i < j)) ROW(__any_sync(All, i == j)) ROW(__all_sync(All, i <= j))
    ROW(__uni_sync(All, j < 0)) ROW(__match_any_sync(All, z)) ROW(__match_any_sync(All, F))
    int same;
    ROW(__match_all_sync(All, Y, &same)) ROW(same)
    ROW(__reduce_add_sync(All, x)) ROW(__reduce_min_sync(All, i)) ROW(__reduce_max_sync(All, z))
    ROW(__reduce_and_sync(All, y)) ROW(__reduce_or_sync(All, x)) ROW(__reduce_xor_sync(All, z))
    const unsigned peers = __match_any_sync(All, z % 3);
    ROW(__shfl_sync(peers, i, __ffs(peers) - 1)) ROW(__ballot_sync(peers, x & 1) & peers)
    ROW(__reduce_add_sync(peers, x)) ROW(__all_sync(peers, z % 3 == 1))
    ROW(__syncthreads_count(i < j)) ROW(__syncthreads_and(j >= 0)) ROW(__syncthreads_or(y == 7))

    __shared__ u64 shared_cells[Block];
    u64 *shared = shared_cells + threadIdx.x, *global = global_cells + blockIdx.x * Block + threadIdx.x;
    ATOMIC(atomicAdd, i, j) ATOMIC(atomicAdd, X, Y) ATOMIC(atomicAdd, F, G)
    ATOMIC(atomicAdd, (float)i, j / 3.0f)
    ATOMIC(atomicSub, x, y) ATOMIC(atomicInc, x, y) ATOMIC(atomicDec, x, y) ATOMIC(atomicExch, f, g)
    ATOMIC(atomicMin, i, j) ATOMIC(atomicMax, x, y) ATOMIC(atomicMin, X, Y) ATOMIC(atomicMax, I, J)
    ATOMIC(atomicAnd, x, y) ATOMIC(atomicOr, X, Y) ATOMIC(atomicXor, i, j)
    ATOMIC(atomicCAS, x, y, z) ATOMIC(atomicCAS, X, Y, ~X) ATOMIC(atomicCAS, (unsigned short)x, y, z)
    ATOMIC(atomicMin_block, x, y) ATOMIC(atomicAdd_system, i, j)

    const auto block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const auto quad = cg::tiled_partition<4>(warp);
    const auto labelled = cg::labeled_partition(warp, z % 3);
    const auto halved = cg::binary_partition(warp, z & 1);
    GROUP(warp) GROUP(quad) GROUP(labelled) GROUP(halved)
    ROW(quad.meta_group_rank() + 100 * quad.meta_group_size())
    ROW(halved.meta_group_rank() + 100 * halved.meta_group_size())
    ROW(labelled.meta_group_rank() + 100 * labelled.meta_group_size())
    ROW(quad.shfl_up(x, 1)) ROW(quad.shfl_down(x, 2)) ROW(quad.shfl_xor(x, 3))
    ROW(halved.shfl_up(x, 2)) ROW(halved.shfl_down(x, 3))
    ROW(cg::reduce(warp, f, cg::plus<float>())) ROW(cg::inclusive_scan(warp, f))
    const auto wide = cg::tiled_partition<128>(block);
    ROW(cg::reduce(wide, x, cg::bit_xor<unsigned>())) ROW(cg::inclusive_scan(wide, x))
    ROW(wide.shfl(x, 70)) ROW(wide.any(y == 7))
}
