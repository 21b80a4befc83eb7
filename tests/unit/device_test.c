#include "sim/device/device.h"
#include "tests/unit/unit.h"

START_TEST(devices_are_found_by_name) {
    ck_assert_str_eq(device_at(0)->name, "h100");
    for (size_t i = 0; device_at(i); i++)
        ck_assert_ptr_eq(device_named(device_at(i)->name), device_at(i));
    ck_assert_ptr_eq(device_named("T4"), device_named("t4"));
    ck_assert_ptr_null(device_named("h1000"));
}

START_TEST(the_largest_block_fits_on_every_device) {
    for (size_t i = 0; device_at(i); i++) {
        const Device *device = device_at(i);
        size_t shared = device->shared_bytes_per_block_optin;
        ck_assert_uint_eq(device_occupancy(device, device->threads_per_block, 8, shared).blocks, 1);
        ck_assert_uint_eq(device_occupancy(device, 32, 8, shared + 1).blocks, 0);
        ck_assert_uint_eq(device_occupancy(device, device->threads_per_block + 1, 8, 0).blocks, 0);
        ck_assert(device->pinned_bytes_per_ns > device->pageable_bytes_per_ns);
    }
}

static const struct {
    const char *device;
    unsigned threads, registers, shared;
    Occupancy expected;
} occupancies[] = {
    {"h100", 32, 16, 1024, {32, LIMITED_BY_BLOCKS}},
    {"h100", 256, 32, 1024, {8, LIMITED_BY_WARPS}},
    {"h100", 256, 33, 0, {6, LIMITED_BY_REGISTERS}},
    {"h100", 1024, 65, 0, {0, LIMITED_BY_REGISTERS}},
    {"h100", 128, 32, 48 * 1024, {4, LIMITED_BY_SHARED_MEMORY}},
    {"t4", 33, 0, 0, {16, LIMITED_BY_WARPS}},
    {"rtx4090", 1024, 32, 0, {1, LIMITED_BY_WARPS}},
    {"geforce-8400gs", 256, 10, 0, {3, LIMITED_BY_WARPS}},
    {"geforce-8400gs", 256, 11, 0, {2, LIMITED_BY_REGISTERS}},
};

START_TEST(the_scarcest_resource_limits_occupancy) {
    Occupancy found =
        device_occupancy(device_named(occupancies[_i].device), occupancies[_i].threads,
                         occupancies[_i].registers, occupancies[_i].shared);
    ck_assert_uint_eq(found.blocks, occupancies[_i].expected.blocks);
    ck_assert_int_eq(found.limit, occupancies[_i].expected.limit);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("device");
    TCase *tests = tcase_create("device");
    tcase_add_test(tests, devices_are_found_by_name);
    tcase_add_test(tests, the_largest_block_fits_on_every_device);
    tcase_add_loop_test(tests, the_scarcest_resource_limits_occupancy, 0, COUNT_OF(occupancies));
    suite_add_tcase(suite, tests);
    return suite;
}
