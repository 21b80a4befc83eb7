/* The counters, which cache and take short cuts, against a count that does neither. */
#include "sim/base/random.h"
#include "sim/profile/hardware/request.h"
#include "sim/profile/metrics.h"
#include "sim/profile/profile.h"
#include "tests/unit/rig.h"

#include <stdlib.h>

enum { BLOCKS = 24, THREADS = 320, WARPS = BLOCKS * THREADS / WARP_LANES, SPAN = 16384 };

#define IDLE 0xffffffffU

typedef struct Expected {
    uint64_t requests, sectors, wavefronts, conflicts;
} Expected;

/* Strides, pairs, broadcasts and random places, for whole warps and ragged ones. */
static void draw_warp(Random *random, unsigned width, uint32_t *offsets) {
    uint64_t start = random_below(random, 64), stride = random_below(random, 34);
    uint64_t kind = random_below(random, 6), lanes = random_next(random);
    uint64_t partner = 1U << random_below(random, 3);
    lanes = random_below(random, 2) ? IDLE : random_below(random, 2) ? lanes : lanes >> 50;
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        uint64_t element = kind == 0   ? random_below(random, SPAN)
                           : kind == 1 ? 32 * random_below(random, 4) + random_below(random, 3)
                           : kind == 2 ? (lane & ~partner) * stride
                           : kind == 3 ? (WARP_LANES - lane) * stride
                                       : lane * (kind == 4 ? 1 : stride);
        offsets[lane] =
            lanes >> lane & 1 ? (uint32_t)((start + element) * width % (SPAN / 2)) : IDLE;
    }
}

/* Most blocks repeat the one before from another start, as real ones do. */
static void draw_grid(Random *random, unsigned width, uint32_t *offsets) {
    for (uint32_t *block = offsets; block < offsets + (size_t)BLOCKS * THREADS; block += THREADS) {
        bool repeats = block > offsets && random_below(random, 4);
        uint32_t shift = width * (uint32_t)random_below(random, 9);
        for (unsigned t = 0; t < THREADS; t++)
            if (repeats)
                block[t] = (block - THREADS)[t] == IDLE ? IDLE : (block - THREADS)[t] + shift;
            else if (t % WARP_LANES == 0)
                draw_warp(random, width, block + t);
    }
}

static unsigned count_sectors(const uint32_t *offsets, unsigned width) {
    bool touched[SPAN / SECTOR_BYTES] = {0};
    unsigned sectors = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        for (unsigned byte = 0; offsets[lane] != IDLE && byte < width; byte++) {
            sectors += !touched[(offsets[lane] + byte) / SECTOR_BYTES];
            touched[(offsets[lane] + byte) / SECTOR_BYTES] = true;
        }
    return sectors;
}

static unsigned fullest_bank(const uint32_t *offsets, unsigned lanes, unsigned width) {
    bool touched[SPAN / WORD_BYTES] = {0};
    unsigned words[32] = {0}, most = 0;
    for (unsigned lane = 0; lane < lanes; lane++)
        for (unsigned byte = 0; offsets[lane] != IDLE && byte < width; byte++) {
            unsigned word = (offsets[lane] + byte) / WORD_BYTES;
            words[word % 32] += !touched[word];
            touched[word] = true;
            most = words[word % 32] > most ? words[word % 32] : most;
        }
    return most;
}

static bool all_share_with(const uint32_t *offsets, unsigned partner) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        if (offsets[lane] != IDLE && offsets[lane ^ partner] != IDLE &&
            offsets[lane] != offsets[lane ^ partner])
            return false;
    return true;
}

static Expected count_by_hand(const uint32_t *offsets, unsigned width, bool loads) {
    Expected expected = {0};
    for (unsigned warp = 0; warp < WARPS; warp++, offsets += WARP_LANES) {
        expected.requests += count_sectors(offsets, width) > 0;
        expected.sectors += count_sectors(offsets, width);
        unsigned phases = width > WORD_BYTES ? width / WORD_BYTES : 1;
        if (phases > 1 && loads && (all_share_with(offsets, 1) || all_share_with(offsets, 2)))
            phases /= 2;
        for (unsigned first = 0; first < WARP_LANES; first += WARP_LANES / phases) {
            unsigned wavefronts = fullest_bank(offsets + first, WARP_LANES / phases, width);
            expected.wavefronts += wavefronts;
            expected.conflicts += wavefronts ? wavefronts - 1 : 0;
        }
    }
    return expected;
}

/* Each thread copies from global to shared memory and back, at the offset that its word holds. */
static void open_copier(Rig *rig, unsigned width) {
    const char *type = width == 16  ? "v4.u32"
                       : width == 8 ? "v2.u32"
                       : width == 4 ? "u32"
                       : width == 2 ? "u16"
                                    : "u8";
    const char *value = width == 16 ? "{%r4, %r5, %r6, %r7}" : width == 8 ? "{%r4, %r5}" : "%r4";
    const char *other = width == 16 ? "{%r8, %r9, %r10, %r11}" : width == 8 ? "{%r8, %r9}" : "%r8";
    char *body = format_text("ld.global.u32 %%r0, [%%mine]; setp.eq.s32 %%p0, %%r0, -1; @%%p0 exit;"
                             "cvt.u64.u32 %%d0, %%r0; add.u64 %%d0, %%d0, %%buffer;"
                             "mov.u32 %%r1, tile; add.u32 %%r1, %%r1, %%r0;"
                             "ld.global.%s %s, [%%d0+65536]; st.shared.%s [%%r1], %s;"
                             "ld.shared.%s %s, [%%r1]; st.global.%s [%%d0+131072], %s;",
                             type, value, type, value, type, other, type, other);
    rig_open(rig, ".shared .align 16 .b8 tile[16384];", body);
    ck_assert_msg(rig->launch.program, "%s", rig->error.text);
    free(body);
}

static json_t *run_profiled(Rig *rig, unsigned jobs) {
    Profiler *profiler = profiler_create(rig->machine->device);
    rig->launch.grid = (Dim3){BLOCKS, 1, 1};
    rig->launch.block = (Dim3){THREADS, 1, 1};
    rig->launch.jobs = jobs;
    Profile *profile = profile_begin(profiler, &rig->launch, PROFILE_FULL);
    rig->launch.observers[0] = profile_observer(profile);
    LaunchResult result = {0};
    launch_run(rig->machine, &rig->launch, &result);
    ck_assert_uint_eq(result.problems.count, 0);
    json_t *fields = profile_fields(profile, &result);
    launch_result_free(&result);
    profile_free(profile);
    profiler_destroy(profiler);
    return fields;
}

static uint64_t figure(const json_t *fields, MetricId id) {
    const json_t *metrics = json_object_get(fields, "metrics");
    return (uint64_t)json_integer_value(json_object_get(metrics, metric_at(id)->name));
}

START_TEST(counters_equal_a_count_by_hand) {
    unsigned width = 1U << _i % 5;
    Rig rig;
    open_copier(&rig, width);
    draw_grid(&(Random){(uint64_t)_i}, width, rig.words);
    Expected loads = count_by_hand(rig.words, width, true);
    Expected stores = count_by_hand(rig.words, width, false);
    json_t *fields = run_profiled(&rig, 1);
    ck_assert_uint_eq(figure(fields, METRIC_GLOBAL_LOAD_REQUESTS), loads.requests + WARPS);
    ck_assert_uint_eq(figure(fields, METRIC_GLOBAL_LOAD_SECTORS), loads.sectors + 4UL * WARPS);
    ck_assert_uint_eq(figure(fields, METRIC_GLOBAL_STORE_REQUESTS), stores.requests);
    ck_assert_uint_eq(figure(fields, METRIC_GLOBAL_STORE_SECTORS), stores.sectors);
    ck_assert_uint_eq(figure(fields, METRIC_SHARED_LOAD_WAVEFRONTS), loads.wavefronts);
    ck_assert_uint_eq(figure(fields, METRIC_SHARED_LOAD_CONFLICTS), loads.conflicts);
    ck_assert_uint_eq(figure(fields, METRIC_SHARED_STORE_WAVEFRONTS), stores.wavefronts);
    ck_assert_uint_eq(figure(fields, METRIC_SHARED_STORE_CONFLICTS), stores.conflicts);

    json_t *in_parallel = run_profiled(&rig, 3);
    ck_assert(json_equal(fields, in_parallel));
    json_decref(in_parallel);
    json_decref(fields);
    rig_close(&rig);
}

END_TEST

/* The examples that NVIDIA's programming guide gives for compute capability 1.1. */
static const struct {
    Space space;
    unsigned width, start, stride; /* in bytes */
    uint64_t units;
} first_generation[] = {
    {SPACE_GLOBAL, 4, 0, 4, 4},   {SPACE_GLOBAL, 4, 32, 4, 32},  {SPACE_GLOBAL, 4, 0, 0, 32},
    {SPACE_GLOBAL, 8, 0, 8, 8},   {SPACE_GLOBAL, 1, 0, 1, 32},   {SPACE_SHARED, 4, 0, 4, 2},
    {SPACE_SHARED, 4, 0, 8, 4},   {SPACE_SHARED, 4, 0, 12, 2},   {SPACE_SHARED, 4, 0, 64, 32},
    {SPACE_SHARED, 4, 0, 0, 2},   {SPACE_SHARED, 1, 0, 1, 8},    {SPACE_SHARED, 8, 0, 8, 8},
    {SPACE_CONSTANT, 4, 0, 0, 2}, {SPACE_CONSTANT, 4, 0, 4, 32},
};

START_TEST(the_first_generation_works_by_half_warps) {
    Request request = {.space = first_generation[_i].space,
                       .width = first_generation[_i].width,
                       .lanes = FULL_WARP};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        request.address[lane] = first_generation[_i].start + lane * first_generation[_i].stride;
    Cost cost = request_cost(architecture_of(device_named("geforce-8400gs")), &request);
    ck_assert_uint_eq(cost.units, first_generation[_i].units);
}

END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("counters");
    TCase *tests = tcase_create("counters");
    tcase_add_loop_test(tests, counters_equal_a_count_by_hand, 0, 30);
    tcase_add_loop_test(tests, the_first_generation_works_by_half_warps, 0,
                        (int)COUNT_OF(first_generation));
    suite_add_tcase(suite, tests);
    return suite;
}
