/* The checker on grids that are large enough for several workers. */
#include "sim/check/checker.h"
#include "sim/check/journal/trail.h"
#include "sim/gpu/footprints.h"
#include "tests/unit/rig.h"

enum { THREADS = 64, BLOCKS = RIG_WORDS / THREADS, WORKERS = 4 };

typedef struct Checked {
    Rig rig;
    Journal journal;
    Checker *checker;
    LaunchCheck *check;
    unsigned attempts;
} Checked;

static void run(Checked *checked, const char *body, bool filled) {
    Rig *rig = &checked->rig;
    rig_open(rig, "", body);
    for (uint32_t i = 0; filled && i < RIG_WORDS; i++)
        rig->words[i] = i;
    if (filled)
        shadow_copy(rig->buffer, 0, NULL, 0, rig->buffer->size);
    journal_init(&checked->journal);
    checked->checker = checker_create(rig->machine, true);
    checked->check = check_begin(checked->checker, &rig->launch, &checked->journal, false);
    checked->attempts = 0;
    do {
        checked->attempts++;
        rig->launch.jobs = WORKERS;
        rig->launch.observers[0] = check_attempt(checked->check, &rig->launch.jobs);
        rig->launch.observers[1] = trail_observer(&checked->journal);
        rig_run(rig, BLOCKS, THREADS);
    } while (check_retry(checked->check, &rig->result));
    journal_commit(&checked->journal);
}

static void finish(Checked *checked) {
    journal_clear(&checked->journal);
    check_end(checked->check);
    checker_destroy(checked->checker);
    journal_free(&checked->journal);
    rig_close(&checked->rig);
}

static bool all_incremented(const Rig *rig, uint32_t first) {
    bool right = true;
    for (uint32_t i = first; i < RIG_WORDS; i++)
        right &= rig->words[i] == i + 1;
    return right;
}

#define INCREMENT "ld.global.u32 %r0, [%mine]; add.u32 %r0, %r0, 1; st.global.u32 [%mine], %r0;"

START_TEST(a_correct_launch_runs_once) {
    Checked checked;
    run(&checked, INCREMENT, true);
    ck_assert_uint_eq(checked.attempts, 1);
    ck_assert(all_incremented(&checked.rig, 0));
    finish(&checked);
}

START_TEST(a_race_between_far_blocks_is_found_and_undone) {
    Checked checked;
    run(&checked, INCREMENT "setp.eq.u32 %p0, %i, 65535; @%p0 st.global.u8 [%buffer+3], 9;", true);
    const Verdict *verdict = check_verdict(checked.check);
    ck_assert_uint_eq(verdict->races.count, 1);
    ck_assert_uint_eq(verdict->races.items[0].offset, 3);
    ck_assert_uint_eq(verdict->races.items[0].parties[1].id.block, BLOCKS - 1);
    ck_assert_uint_eq(checked.rig.words[0], 0x09000001);
    ck_assert(all_incremented(&checked.rig, 1));
    finish(&checked);
}

START_TEST(shadow_and_footprint_hold_exactly_the_bytes_written) {
    Checked checked;
    run(&checked, "setp.ge.u32 %p0, %i, 3; @%p0 st.global.u16 [%mine+2], 1;", false);
    const Shadow *shadow = shadow_of(checked.rig.buffer);
    ck_assert_uint_eq(shadow->unwritten, 2 * RIG_WORDS + 6);
    ck_assert_uint_eq(shadow_unwritten(shadow, 8, 12), 0x33f);

    GpuOutcome outcome = {0};
    collect_footprints(&checked.journal, checked.rig.launch.program, &outcome);
    ck_assert_uint_eq(outcome.footprints.count, 1);
    const Footprint *footprint = outcome.footprints.items;
    ck_assert_uint_eq(footprint->reads.count, 0);
    ck_assert_uint_eq(footprint->writes.count, RIG_WORDS - 3);
    ck_assert_uint_eq(footprint->writes.items[0].offset, 14);
    ck_assert_uint_eq(footprint->writes.items[0].size, 2);
    gpu_outcome_free(&outcome);
    finish(&checked);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("filter");
    TCase *tests = tcase_create("filter");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, a_correct_launch_runs_once);
    tcase_add_test(tests, a_race_between_far_blocks_is_found_and_undone);
    tcase_add_test(tests, shadow_and_footprint_hold_exactly_the_bytes_written);
    suite_add_tcase(suite, tests);
    return suite;
}
