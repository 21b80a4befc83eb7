/* Divergence, calls, barriers and collectives. A test that loops takes its index as the seed. */
#include "tests/unit/rig.h"

#include <string.h>

enum { SEEDS = 6 };

static Rig rig;

static void close_rig(void) {
    rig_close(&rig);
}

static void run(const char *top, const char *body, uint32_t blocks, uint32_t threads, int seed) {
    rig_open(&rig, top, body);
    rig.launch.seed = (uint64_t)seed;
    rig_run(&rig, blocks, threads);
}

static uint32_t collatz_steps(uint32_t n) {
    uint32_t steps = 0;
    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

START_TEST(lanes_leave_a_loop_with_their_own_count) {
    run("",
        "mov.u32 %r0, %i; mov.u32 %r1, 0;"
        "again: setp.le.u32 %p0, %r0, 1; @%p0 bra done;"
        "and.b32 %r2, %r0, 1; setp.eq.u32 %p1, %r2, 0; @%p1 bra even;"
        "mad.lo.u32 %r0, %r0, 3, 1; bra next;"
        "even: shr.u32 %r0, %r0, 1;"
        "next: add.u32 %r1, %r1, 1; bra again;"
        "done: st.global.u32 [%mine], %r1;",
        3, 300, _i);
    for (uint32_t i = 0; i < 900; i++)
        ck_assert_uint_eq(rig.words[i], collatz_steps(i));
    ck_assert_uint_eq(rig.words[900], 0);
}

START_TEST(lanes_reconverge_after_a_loop) {
    run("",
        "mov.u32 %r0, 0; again: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, %t; @%p0 bra again;"
        "activemask.b32 %r1; st.global.u32 [%mine], %r1;",
        1, 40, 0);
    for (uint32_t i = 0; i < 40; i++)
        ck_assert_uint_eq(rig.words[i], i < 32 ? UINT32_MAX : 0xff);
}

static const char FIBONACCI[] =
    ".func (.param .b32 result) fib(.param .b32 n) {"
    ".reg .b32 %r<4>; .reg .pred %p; ld.param.u32 %r0, [n]; setp.lt.u32 %p, %r0, 2; @%p bra done;"
    "sub.u32 %r1, %r0, 1; sub.u32 %r2, %r0, 2;"
    "{ .param .b32 a; .param .b32 b; st.param.u32 [a], %r1; call (b), fib, (a);"
    "ld.param.u32 %r1, [b]; }"
    "{ .param .b32 a; .param .b32 b; st.param.u32 [a], %r2; call (b), fib, (a);"
    "ld.param.u32 %r2, [b]; }"
    "add.u32 %r0, %r1, %r2; done: st.param.u32 [result], %r0; ret; }";

#define CALL(function)                                                                             \
    "{ .param .b32 a; .param .b32 b; st.param.u32 [a], %r0; call (b), " function ", (a);"          \
    "ld.param.u32 %r0, [b]; } st.global.u32 [%mine], %r0;"

START_TEST(lanes_recurse_to_their_own_depth) {
    static const uint32_t expected[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
    run(FIBONACCI, "rem.u32 %r0, %t, 10; mov.u64 %d0, fib;" CALL("%d0"), 2, 70, _i);
    for (uint32_t i = 0; i < 140; i++)
        ck_assert_uint_eq(rig.words[i], expected[i % 10]);
}

START_TEST(endless_recursion_overflows_the_stack) {
    run(FIBONACCI, "mov.u32 %r0, 1000000;" CALL("fib"), 1, 2, 0);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_STACK_OVERFLOW), 2);
}

START_TEST(a_call_through_a_wild_pointer_stops_the_launch) {
    run(FIBONACCI, "mov.u64 %d0, fib; add.u64 %d0, %d0, 4;" CALL("%d0"), 1, 3, 0);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_BAD_CALL), 3);
}

START_TEST(a_barrier_holds_every_gang) {
    run(".shared .align 4 .b8 s[4096];",
        "mad.wide.u32 %d0, %t, 4, s; st.shared.u32 [%d0], %i; bar.sync 0;"
        "sub.u32 %r0, 999, %t; mad.wide.u32 %d0, %r0, 4, s; ld.shared.u32 %r1, [%d0];"
        "st.global.u32 [%mine], %r1;",
        5, 1000, _i);
    for (uint32_t i = 0; i < 5000; i++)
        ck_assert_uint_eq(rig.words[i], i / 1000 * 1000 + 999 - i % 1000);
    ck_assert_uint_eq(rig.result.problems.count, 0);
}

START_TEST(a_barrier_counts_the_votes_of_threads_that_remain) {
    run("",
        "setp.ge.u32 %p0, %t, 300; @%p0 exit; and.b32 %r0, %t, 1; setp.eq.u32 %p1, %r0, 1;"
        "bar.red.popc.u32 %r1, 0, %p1; st.global.u32 [%mine], %r1;",
        1, 600, _i);
    for (uint32_t i = 0; i < 600; i++)
        ck_assert_uint_eq(rig.words[i], i < 300 ? 150 : 0);
    ck_assert_uint_eq(rig.result.problems.count, 0);
}

START_TEST(a_producer_arrives_and_a_consumer_waits) {
    run(".shared .align 4 .b8 s[4];",
        "setp.lt.u32 %p0, %t, 32; @%p0 bra consume;"
        "st.shared.u32 [s], 7; bar.arrive 1, 64; exit;"
        "consume: bar.sync 1, 64; ld.shared.u32 %r0, [s]; st.global.u32 [%mine], %r0;",
        1, 64, _i);
    ck_assert_uint_eq(rig.words[0], 7);
    ck_assert_uint_eq(rig.words[31], 7);
}

START_TEST(threads_at_two_barriers_have_diverged) {
    run("", "setp.lt.u32 %p0, %t, 10; @%p0 bra other; bar.sync 0; exit; other: bar.sync 0;", 1, 64,
        0);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_BARRIER_DIVERGENCE), 10);
    ck_assert_ptr_null(rig.result.failure);
}

START_TEST(lanes_meet_at_different_shuffles) {
    run("",
        "and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 0; @%p0 bra even;"
        "add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1; bra done;"
        "even: add.u32 %r1, %t, 200; shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1;"
        "done: st.global.u32 [%mine], %r2;",
        1, 96, _i);
    for (uint32_t i = 0; i < 96; i++)
        ck_assert_uint_eq(rig.words[i], (i ^ 1) + (i % 2 ? 200 : 100));
}

START_TEST(a_lane_that_has_exited_is_not_waited_for) {
    run("",
        "setp.lt.u32 %p0, %t, 5; @!%p0 bra done; vote.sync.ballot.b32 %r0, %p0, -1;"
        "st.global.u32 [%mine], %r0; done:",
        1, 32, _i);
    ck_assert_uint_eq(rig.words[4], 0x1f);
    ck_assert_uint_eq(rig.result.problems.count, 0);
}

START_TEST(a_mask_that_names_lanes_at_a_barrier_is_a_problem) {
    run("", "setp.lt.u32 %p0, %t, 5; @%p0 bar.warp.sync -1; bar.sync 0;", 1, 32, _i);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_MASK_NEVER_ARRIVES), 5);
    ck_assert_uint_eq(rig.result.problems.items[0].missing, ~0x1fU);
}

START_TEST(printf_comes_in_the_order_of_blocks_and_lanes) {
    run(".global .b8 format[7] = {37, 43, 51, 100, 37, 37, 0};"
        ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);",
        ".local .align 8 .b8 values[8]; st.local.u32 [values], %i; cvta.local.u64 %d0, values;"
        "{ .param .b64 a; .param .b64 b; .param .b32 r; mov.u64 %d1, format;"
        "st.param.u64 [a], %d1; st.param.u64 [b], %d0; call (r), vprintf, (a, b); }",
        2, 2, 0);
    ck_assert_str_eq(rig.result.output, " +0% +1% +2% +3%");
}

Suite *test_suite(void) {
    Suite *suite = suite_create("control");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, NULL, close_rig);
    tcase_add_loop_test(tests, lanes_leave_a_loop_with_their_own_count, 0, SEEDS);
    tcase_add_test(tests, lanes_reconverge_after_a_loop);
    tcase_add_loop_test(tests, lanes_recurse_to_their_own_depth, 0, SEEDS);
    tcase_add_test(tests, endless_recursion_overflows_the_stack);
    tcase_add_test(tests, a_call_through_a_wild_pointer_stops_the_launch);
    tcase_add_loop_test(tests, a_barrier_holds_every_gang, 0, SEEDS);
    tcase_add_loop_test(tests, a_barrier_counts_the_votes_of_threads_that_remain, 0, SEEDS);
    tcase_add_loop_test(tests, a_producer_arrives_and_a_consumer_waits, 0, SEEDS);
    tcase_add_test(tests, threads_at_two_barriers_have_diverged);
    tcase_add_loop_test(tests, lanes_meet_at_different_shuffles, 0, SEEDS);
    tcase_add_loop_test(tests, a_lane_that_has_exited_is_not_waited_for, 0, SEEDS);
    tcase_add_loop_test(tests, a_mask_that_names_lanes_at_a_barrier_is_a_problem, 0, SEEDS);
    tcase_add_test(tests, printf_comes_in_the_order_of_blocks_and_lanes);
    suite_add_tcase(suite, tests);
    return suite;
}
