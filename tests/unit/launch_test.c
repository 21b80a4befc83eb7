/* Several launches under way on one machine, each advanced a step at a time and checked by itself.
 */
#include "sim/check/checker.h"
#include "tests/unit/rig.h"

enum { SEEDS = 4, BLOCKS = 4, THREADS = 64, GRID_THREADS = BLOCKS * THREADS };

/* One launch of the rig's kernel, on the buffer from some word on. */
typedef struct Underway {
    Launch launch;
    uint64_t argument;
    Journal journal;
    LaunchCheck *check;
    Grid *grid;
    LaunchResult result;
} Underway;

static Rig rig;
static Checker *checker;

static void open_rig(const char *body) {
    rig_open(&rig, "", body);
    ck_assert_msg(rig.launch.program, "%s", rig.error.text);
    checker = checker_create(rig.machine, true);
}

static void close_rig(void) {
    checker_destroy(checker);
    rig_close(&rig);
}

static void begin_attempt(Underway *run) {
    run->launch.observers[0] = check_attempt(run->check, &run->launch.jobs);
    run->grid = launch_begin(rig.machine, &run->launch);
}

static void begin(Underway *run, uint32_t first_word, Dim3 grid, int seed, bool once) {
    *run = (Underway){rig.launch, .argument = rig.buffer->address + first_word * sizeof(uint32_t)};
    run->launch.arguments = &run->argument;
    run->launch.grid = grid;
    run->launch.block = (Dim3){THREADS, 1, 1};
    run->launch.seed = (uint64_t)seed;
    journal_init(&run->journal);
    run->check = check_begin(checker, &run->launch, &run->journal, once);
    begin_attempt(run);
}

/* Returns whether the checker wants another. */
static bool end_attempt(Underway *run) {
    launch_result_free(&run->result);
    launch_end(run->grid, &run->result);
    run->grid = NULL;
    return check_retry(run->check, &run->result);
}

static void end(Underway *run) {
    journal_commit(&run->journal);
    journal_clear(&run->journal);
    journal_free(&run->journal);
    check_end(run->check);
    launch_result_free(&run->result);
}

/* A step each in turn, until neither can take one. Returns how often both did. */
static unsigned alternate(Underway runs[2]) {
    for (unsigned together = 0;;) {
        unsigned moving = 0;
        for (Underway *run = runs; run < runs + 2; run++) {
            LaunchStatus status = run->grid ? launch_advance(run->grid, 1) : LAUNCH_WAITING;
            if (status == LAUNCH_OVER && end_attempt(run))
                begin_attempt(run);
            moving += status != LAUNCH_WAITING;
        }
        if (!moving)
            return together;
        together += moving == 2;
    }
}

/* Both write one page. A grid that is two blocks high has two blocks on each word, and races. */
START_TEST(undoing_one_launch_leaves_the_other_alone) {
    open_rig("ld.global.u32 %r0, [%mine]; add.u32 %r0, %r0, 1; st.global.u32 [%mine], %r0;");
    for (uint32_t word = 0; word < 2 * GRID_THREADS; word++)
        rig.words[word] = 10 * word;
    shadow_copy(rig.buffer, 0, NULL, 0, rig.buffer->size);
    Underway runs[2];
    begin(&runs[0], 0, (Dim3){BLOCKS, 2, 1}, 0, false);
    begin(&runs[1], GRID_THREADS, (Dim3){BLOCKS, 1, 1}, _i, false);
    ck_assert_uint_ge(alternate(runs), BLOCKS);

    ck_assert_uint_gt(check_verdict(runs[0].check)->races.count, 0);
    ck_assert_uint_eq(check_verdict(runs[1].check)->races.count, 0);
    for (uint32_t word = 0; word < 2 * GRID_THREADS; word++)
        ck_assert_uint_eq(rig.words[word], 10 * word + (word < GRID_THREADS ? 2 : 1));
    end(&runs[_i % 2]);
    end(&runs[1 - _i % 2]);
    ck_assert_ptr_null(shadow_pages(shadow_of(rig.buffer), 0));
}

/* A grid of one block raises a flag over a value. Any other waits for it, and copies the value. */
static const char HANDSHAKE[] =
    "setp.eq.u32 %p0, %nctaid.x, 1; @%p0 bra raise;"
    "again: ld.acquire.gpu.global.u32 %r0, [%buffer]; setp.eq.u32 %p1, %r0, 0; @%p1 bra again;"
    "ld.global.u32 %r1, [%buffer+4]; add.u32 %r1, %r1, %i; st.global.u32 [%mine+8], %r1; exit;"
    "raise: setp.ne.u32 %p2, %t, 0; @%p2 exit;"
    "st.global.u32 [%buffer+4], 500; st.release.gpu.global.u32 [%buffer], 1;";

static void begin_waiting(Underway *run, int seed) {
    open_rig(HANDSHAKE);
    shadow_copy(rig.buffer, 0, NULL, 0, sizeof(uint32_t));
    begin(run, 0, (Dim3){BLOCKS, 1, 1}, seed, true);
    ck_assert_int_eq(launch_advance(run->grid, UINT64_MAX), LAUNCH_RUNNING);
    ck_assert_int_eq(launch_advance(run->grid, UINT64_MAX), LAUNCH_WAITING);
}

START_TEST(a_launch_waits_for_another_and_finds_its_writes_defined) {
    Underway runs[2];
    begin_waiting(&runs[0], _i);
    begin(&runs[1], 0, (Dim3){1, 1, 1}, _i, true);
    alternate(runs);
    for (Underway *run = runs; run < runs + 2; run++) {
        ck_assert_ptr_null(run->grid);
        ck_assert_ptr_null(run->result.failure);
        ck_assert_uint_eq(check_verdict(run->check)->misuses.count, 0);
        end(run);
    }
    for (uint32_t thread = 0; thread < GRID_THREADS; thread++)
        ck_assert_uint_eq(rig.words[2 + thread], 500 + thread);
}

START_TEST(left_to_complete_alone_it_deadlocks_and_cut_short_it_is_interrupted) {
    Underway run;
    bool completes = _i % 2;
    begin_waiting(&run, _i / 2);
    if (completes)
        launch_complete(run.grid);
    ck_assert(!end_attempt(&run));
    ck_assert_int_eq(run.result.failure->kind, completes ? PROBLEM_DEADLOCK : PROBLEM_INTERRUPTED);
    ck_assert_uint_eq(run.result.failure->count, GRID_THREADS);
    end(&run);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("launch");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, NULL, close_rig);
    tcase_add_loop_test(tests, undoing_one_launch_leaves_the_other_alone, 0, SEEDS);
    tcase_add_loop_test(tests, a_launch_waits_for_another_and_finds_its_writes_defined, 0, SEEDS);
    tcase_add_loop_test(tests, left_to_complete_alone_it_deadlocks_and_cut_short_it_is_interrupted,
                        0, SEEDS);
    suite_add_tcase(suite, tests);
    return suite;
}
