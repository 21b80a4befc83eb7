/* Addresses, bounds and faults. */
#include "tests/unit/rig.h"

static Rig rig;

static void close_rig(void) {
    rig_close(&rig);
}

static void run(const char *top, const char *body, uint32_t threads) {
    rig_open(&rig, top, body);
    rig_run(&rig, 1, threads);
}

static const struct {
    const char *body;
    ProblemKind kind;
} FAULTS[] = {
    {"st.global.u32 [0], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"st.u32 [%buffer+100000000], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"mov.u64 %d0, -8; ld.u64 %d1, [%d0];", PROBLEM_ILLEGAL_ADDRESS},
    {"st.global.u32 [%buffer+2], 1;", PROBLEM_MISALIGNED},
    {"ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%buffer+8];", PROBLEM_MISALIGNED},
    {"st.shared.u32 [%buffer], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"st.shared.u32 [first+65536], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"cvta.shared.u64 %d0, first; st.global.u32 [%d0], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"cvta.const.u64 %d0, table; st.u32 [%d0], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"cvta.param.u64 %d0, buffer; st.u32 [%d0], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"st.local.u32 [100000], 1;", PROBLEM_ILLEGAL_ADDRESS},
    {"st.global.u32 [%buffer+-4], 1;", PROBLEM_OVERRUN},
    {"st.global.u32 [%buffer+262144], 1;", PROBLEM_OVERRUN},
    {"st.shared.u32 [first], 1; st.shared.u32 [second+-4], 1;", PROBLEM_OVERRUN},
    {"ld.const.u32 %r0, [table+8];", PROBLEM_OVERRUN},
    {".local .align 4 .b8 frame[32]; cvta.local.u64 %d0, frame;"
     "cusim.declare %d1, %d0, 16, \"array\"; st.u32 [%d1+16], 1;",
     PROBLEM_OVERRUN},
};

static const char VARIABLES[] = ".shared .align 4 .b8 first[16]; .shared .align 4 .b8 second[16];"
                                ".const .align 4 .u32 table[2] = {5, 6};";

START_TEST(a_bad_address_is_a_problem_of_its_kind) {
    run(VARIABLES, FAULTS[_i].body, 1);
    ck_assert_uint_eq(rig.result.problems.count, 1);
    ck_assert_int_eq(rig.result.problems.items[0].kind, FAULTS[_i].kind);
    ck_assert((rig.result.failure == NULL) == (FAULTS[_i].kind == PROBLEM_OVERRUN));
}

START_TEST(lanes_in_bounds_go_on_beside_those_that_overrun) {
    run(VARIABLES,
        "mad.wide.u32 %d0, %t, 4, table; ld.const.u32 %r0, [%d0]; add.u32 %r0, %r0, 10;"
        "st.global.u32 [%mine], %r0;",
        5);
    ck_assert_mem_eq(rig.words, ((uint32_t[]){15, 16, 10, 10, 10}), 5 * sizeof(uint32_t));
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_OVERRUN), 3);
}

START_TEST(one_instruction_can_reach_several_spaces) {
    run(VARIABLES,
        "st.shared.u32 [first], 9; cvta.shared.u64 %d0, first; cvta.const.u64 %d1, table;"
        "setp.lt.u32 %p0, %t, 2; selp.u64 %d2, %d0, %d1, %p0; ld.u32 %r0, [%d2];"
        "st.global.u32 [%mine], %r0;",
        4);
    ck_assert_mem_eq(rig.words, ((uint32_t[]){9, 9, 5, 5}), 4 * sizeof(uint32_t));
}

START_TEST(an_index_that_wraps_is_not_taken_for_a_neighbour) {
    run("", "sub.u32 %r0, %t, 1; mad.wide.u32 %d0, %r0, 4, %buffer; st.global.u32 [%d0+4], 1;", 4);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_ILLEGAL_ADDRESS), 1);
}

START_TEST(narrow_loads_extend_by_their_sign) {
    run("",
        "add.u32 %r0, %t, 120; cvt.u64.u32 %d0, %t; add.u64 %d0, %d0, %buffer;"
        "st.global.u8 [%d0+4096], %r0; ld.global.s8 %r1, [%d0+4096]; st.global.u32 [%mine], %r1;",
        43);
    for (int t = 0; t < 43; t++)
        ck_assert_int_eq((int32_t)rig.words[t], t < 8 ? 120 + t : t - 136);
}

START_TEST(a_freed_heap_block_is_not_remembered) {
    run(".extern .func (.param .b64 r) malloc(.param .b64 n); .extern .func free(.param .b64 p);",
        "{ .param .b64 n; .param .b64 r; st.param.u64 [n], 16; call (r), malloc, (n);"
        "ld.param.u64 %d0, [r]; } mov.u32 %r0, 0;"
        "again: st.u32 [%d0], 1; setp.eq.u32 %p0, %r0, 1; @%p0 exit; mov.u32 %r0, 1;"
        "{ .param .b64 p; st.param.u64 [p], %d0; call free, (p); } bra again;",
        3);
    ck_assert_uint_eq(rig_problems(&rig, PROBLEM_USE_AFTER_FREE), 3);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("access");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, NULL, close_rig);
    tcase_add_loop_test(tests, a_bad_address_is_a_problem_of_its_kind, 0, COUNT_OF(FAULTS));
    tcase_add_test(tests, lanes_in_bounds_go_on_beside_those_that_overrun);
    tcase_add_test(tests, one_instruction_can_reach_several_spaces);
    tcase_add_test(tests, an_index_that_wraps_is_not_taken_for_a_neighbour);
    tcase_add_test(tests, narrow_loads_extend_by_their_sign);
    tcase_add_test(tests, a_freed_heap_block_is_not_remembered);
    suite_add_tcase(suite, tests);
    return suite;
}
