/* The two executors agree to the bit and to the instruction, under every seed, even on races. */
#include "tests/unit/rig.h"

enum { SEEDS = 8, BLOCKS = 3, THREADS = 300 };

#define STORE_R0 "st.global.u32 [%mine+4096], %r0;"

static const char *const KERNELS[] = {
    /* A racy count in a loop whose counter is UNIFORM, which a seed's paths must not mix up. */
    "mov.u32 %r1, 0; again: ld.global.u32 %r0, [%buffer]; add.u32 %r0, %r0, %r1;"
    "st.global.u32 [%buffer], %r0; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 5; @%p0 bra "
    "again;" STORE_R0,
    /* Stores that overlap, some in consecutive octets and some not. */
    "sub.u32 %r1, 23, %t; setp.lt.u32 %p0, %t, 8; selp.u32 %r0, %r1, %t, %p0;"
    "mad.wide.u32 %d0, %r0, 4, %buffer; st.global.u32 [%d0], %i;",
    /* Loops of different lengths, and who is together afterwards. */
    "and.b32 %r1, %t, 7; mov.u32 %r0, 0; again: atom.global.add.u32 %r2, [%buffer], 1;"
    "mad.lo.u32 %r0, %r0, 3, %r2; sub.u32 %r1, %r1, 1; setp.ge.s32 %p0, %r1, 0; @%p0 bra again;"
    "activemask.b32 %r3; xor.b32 %r0, %r0, %r3;" STORE_R0,
    /* A uniform load and a scattered one, both partly out of bounds. */
    "ld.global.u32 %r1, [%buffer+262144]; mad.wide.u32 %d0, %i, 300, %buffer;"
    "ld.global.s8 %r2, [%d0]; st.global.u8 [%d0], %t; add.u32 %r0, %r1, %r2;" STORE_R0,
    /* One instruction that reaches shared memory in some lanes and global in others. */
    ".shared .u32 tile[300]; cvta.shared.u64 %d0, tile; mad.wide.u32 %d0, %t, 4, %d0;"
    "and.b32 %r1, %t, 2; setp.eq.u32 %p0, %r1, 0; selp.u64 %d1, %d0, %mine, %p0;"
    "st.u32 [%d1], %i; bar.sync 0; atom.add.u32 %r0, [%d1], 5; ld.u32 %r1, [%d1];"
    "add.u32 %r0, %r0, %r1;" STORE_R0,
    /* Whole and partial shuffles, and barriers by warp. */
    "shfl.sync.bfly.b32 %r0, %i, 5, 31, -1; bar.warp.sync -1; shr.u32 %r1, %t, 6; bar.sync %r1, 64;"
    "shfl.sync.down.b32 %r0|%p0, %r0, %r1, 31, -1; @%p0 add.u32 %r0, %r0, 1000;" STORE_R0,
    /* Directed rounding, of a uniform value that feeds itself and of a varying one. */
    "mov.u32 %r0, 0x3f800000; mov.u32 %r1, 0; again: div.rp.f32 %r0, %r0, 0f40400000;"
    "add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 3; @%p0 bra again;"
    "cvt.rz.f32.u32 %r2, %i; fma.rm.f32 %r0, %r0, %r2, %r0; sin.approx.f32 %r0, %r0;" STORE_R0,
    /* Packed arithmetic on the thread's index is not affine. */
    "add.u16x2 %r1, %i, 65000; neg.f16x2 %r2, %i; setp.lt.u32 %p0, %r1, 200; @%p0 exit;"
    "setp.lt.u32 %p1, %r2, 0x80008200; @%p1 exit; mov.u32 %r0, 1;" STORE_R0,
    /* A lock, and the clock. */
    "setp.ge.u32 %p1, %t, 40; @%p1 exit;"
    "again: atom.global.cas.b32 %r1, [%buffer], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra again;"
    "st.volatile.global.u32 [%buffer+4], %i; atom.global.exch.b32 %r1, [%buffer], 0;"
    "mov.u32 %r0, %clock;" STORE_R0,
};

static void run(Rig *rig, const Executor *executor, const char *kernel, uint64_t seed) {
    rig_open_on(rig, executor, "", kernel);
    rig->launch.seed = seed;
    rig->launch.jobs = 1;
    rig_run(rig, BLOCKS, THREADS);
    ck_assert_ptr_null(rig->result.failure);
}

static void compare(const Rig *fast, const Rig *reference) {
    size_t written = 0;
    for (size_t word = 0; word < RIG_WORDS; word++) {
        written += reference->words[word] != 0;
        if (fast->words[word] != reference->words[word])
            ck_abort_msg("under seed %u word %zu is %u, not %u", (unsigned)fast->launch.seed, word,
                         fast->words[word], reference->words[word]);
    }
    ck_assert_uint_gt(written, 0);
    ck_assert_uint_eq(fast->result.warp_instructions, reference->result.warp_instructions);
    ck_assert_uint_eq(fast->result.problems.count, reference->result.problems.count);
    EACH(problem, reference->result.problems)
        ck_assert_uint_eq(rig_problems(fast, problem->kind),
                          rig_problems(reference, problem->kind));
}

START_TEST(the_fast_executor_only_skips_work) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Rig fast, reference;
        run(&fast, fast_executor(&(Error){""}), KERNELS[_i], seed);
        run(&reference, &reference_executor, KERNELS[_i], seed);
        compare(&fast, &reference);
        rig_close(&fast);
        rig_close(&reference);
    }
}

Suite *test_suite(void) {
    Suite *suite = suite_create("executors");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, the_fast_executor_only_skips_work, 0, COUNT_OF(KERNELS));
    suite_add_tcase(suite, tests);
    return suite;
}
