#include "runtime/image/fatbin.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { PTX = 1, MACHINE_CODE = 2, LZ4 = 0x2000, ZSTD = 0x8000, HEADER = 16, ENTRY = 64, CODE = 64 };

static uint8_t image[1024];
static size_t length;
static Error error;

static void put(size_t offset, uint64_t value, size_t bytes) {
    memcpy(image + offset, &value, bytes);
}

/* The code of each entry is the name of its architecture. */
static void add(unsigned kind, unsigned architecture, unsigned packing) {
    char text[16];
    size_t at = length ? length : HEADER;
    size_t size = (size_t)snprintf(text, sizeof text, "sm_%u", architecture);
    put(at, kind, 2);
    put(at + 4, ENTRY, 4);
    put(at + 8, CODE, 8);
    put(at + 28, architecture, 4);
    put(at + 40, packing, 8);
    put(at + 56, size, 8);
    memcpy(image + at + ENTRY, text, size);
    if (packing == ZSTD)
        put(at + 16, ZSTD_compress(image + at + ENTRY, CODE, text, size, 1), 4);
    length = at + ENTRY + CODE;
    put(0, 0x00100001ba55ed50, 8);
    put(8, length - HEADER, 8);
}

static void expect_ptx(unsigned architecture, const char *expected) {
    char *ptx = fatbin_ptx(image, length, architecture, &error);
    ck_assert_pstr_eq(ptx, expected);
    free(ptx);
}

static void expect_refusal(size_t size, const char *phrase) {
    ck_assert_ptr_null(fatbin_ptx(image, size, 90, &error));
    ck_assert_msg(strstr(error.text, phrase), "%s", error.text);
}

START_TEST(a_device_takes_the_newest_ptx_that_it_can_run) {
    add(PTX, 100, 0);
    add(PTX, 75, ZSTD);
    add(MACHINE_CODE, 90, 0);
    add(PTX, 86, ZSTD);
    add(PTX, 80, 0);
    expect_ptx(120, "sm_100");
    expect_ptx(90, "sm_86");
    expect_ptx(80, "sm_80");
    expect_ptx(52, "sm_75");
}

START_TEST(machine_code_alone_names_the_flag) {
    add(MACHINE_CODE, 90, 0);
    ck_assert(!fatbin_has_ptx(image, length));
    expect_refusal(length, "-gencode arch=compute_90,code=compute_90");
}

START_TEST(lz4_names_the_flag) {
    add(PTX, 90, LZ4);
    expect_refusal(length, "--compress-mode");
}

START_TEST(damage_is_refused) {
    add(PTX, 90, ZSTD);
    for (size_t size = 0; size < length; size++)
        expect_refusal(size, "damaged");
    image[HEADER + ENTRY] ^= 1;
    expect_refusal(length, "damaged");
    put(HEADER + 56, UINT64_MAX, 8);
    expect_refusal(length, "limit");
    put(HEADER + 8, UINT64_MAX - 7, 8);
    expect_refusal(length, "damaged");
}

static void empty_image(void) {
    memset(image, 0, sizeof image);
    length = 0;
}

Suite *test_suite(void) {
    Suite *suite = suite_create("fatbin");
    TCase *tests = tcase_create("fatbin");
    tcase_add_checked_fixture(tests, empty_image, NULL);
    tcase_add_test(tests, a_device_takes_the_newest_ptx_that_it_can_run);
    tcase_add_test(tests, machine_code_alone_names_the_flag);
    tcase_add_test(tests, lz4_names_the_flag);
    tcase_add_test(tests, damage_is_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
