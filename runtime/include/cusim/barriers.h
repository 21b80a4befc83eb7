/*
 * Barriers and fences. Each is volatile assembly that clobbers memory, because clang moves shared
 * loads across its own builtins for them.
 */
#ifndef CUSIM_BARRIERS_H
#define CUSIM_BARRIERS_H
#pragma clang system_header

#include "../host_defines.h"

/* clang reserves the name for its builtin. */
#define __syncthreads __cusim_syncthreads

CUSIM_DEVICE void __syncthreads() {
    asm volatile("bar.sync 0;" ::: "memory");
}

CUSIM_DEVICE int __syncthreads_count(int predicate) {
    int count;
    asm volatile("{ .reg .pred in; setp.ne.u32 in, %1, 0; bar.red.popc.u32 %0, 0, in; }"
                 : "=r"(count)
                 : "r"(predicate)
                 : "memory");
    return count;
}

#define CUSIM_VOTING_BARRIER(name, operation)                                                      \
    CUSIM_DEVICE int name(int predicate) {                                                         \
        int result;                                                                                \
        asm volatile("{ .reg .pred in, out; setp.ne.u32 in, %1, 0; bar.red." operation             \
                     ".pred out, 0, in; selp.u32 %0, 1, 0, out; }"                                 \
                     : "=r"(result)                                                                \
                     : "r"(predicate)                                                              \
                     : "memory");                                                                  \
        return result;                                                                             \
    }
CUSIM_VOTING_BARRIER(__syncthreads_and, "and")
CUSIM_VOTING_BARRIER(__syncthreads_or, "or")
#undef CUSIM_VOTING_BARRIER

CUSIM_DEVICE void __barrier_sync(unsigned barrier) {
    asm volatile("barrier.sync %0;" ::"r"(barrier) : "memory");
}

CUSIM_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
    asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

CUSIM_DEVICE void __syncwarp(unsigned mask = 0xffffffff) {
    asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}

CUSIM_DEVICE void __threadfence_block() {
    asm volatile("membar.cta;" ::: "memory");
}

CUSIM_DEVICE void __threadfence() {
    asm volatile("membar.gl;" ::: "memory");
}

CUSIM_DEVICE void __threadfence_system() {
    asm volatile("membar.sys;" ::: "memory");
}

CUSIM_DEVICE __attribute__((noreturn)) void __trap() {
    asm volatile("trap;" ::: "memory");
    __builtin_unreachable();
}

CUSIM_DEVICE void __brkpt() {
    asm volatile("brkpt;" ::: "memory");
}

#endif
