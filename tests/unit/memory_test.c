#include "sim/memory/memory.h"
#include "tests/unit/unit.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

static Memory *memory;

static void create(void) {
    memory = memory_create(device_named("geforce-8400gs"));
}

static void destroy(void) {
    memory_destroy(memory);
}

static const size_t sizes[] = {1, 1000, 300000, 2 * MIB, 9 * MIB + 1};

START_TEST(an_allocation_is_zeroed_and_found_to_the_byte) {
    size_t size = sizes[_i];
    const MemoryKind tried[] = {MEMORY_GLOBAL, MEMORY_PINNED, MEMORY_MANAGED};
    for (size_t i = 0; i < COUNT_OF(tried); i++) {
        Allocation *allocation = memory_allocate(memory, tried[i], size);
        uint64_t address = allocation->address;
        ck_assert_uint_eq(address % 256, 0);
        ck_assert_uint_eq(allocation->bytes[0] | allocation->bytes[size - 1], 0);
        memset(allocation->bytes, 1, size);
        ck_assert_ptr_eq(memory_find(memory, address), allocation);
        ck_assert_ptr_eq(memory_find(memory, address + size - 1), allocation);
        ck_assert_ptr_null(memory_find(memory, address - 1));
        ck_assert_ptr_null(memory_find(memory, address + size));
        ck_assert_int_eq(address == (uintptr_t)allocation->bytes, host_can_reach(allocation));
    }
}

START_TEST(addresses_repeat_and_keep_their_distance) {
    Memory *other = memory_create(device_at(0));
    Allocation *previous = NULL;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Allocation *next = memory_allocate(memory, MEMORY_GLOBAL, sizes[i]);
        ck_assert_uint_eq(memory_allocate(other, MEMORY_GLOBAL, sizes[i])->address, next->address);
        if (previous) {
            uint64_t end = previous->address + previous->size;
            ck_assert_uint_ge(next->address, end + (uint64_t)2 * MEMORY_MARGIN);
            ck_assert_ptr_eq(memory_nearest(memory, end + MEMORY_MARGIN), previous);
            ck_assert_ptr_eq(memory_nearest(memory, next->address - MEMORY_MARGIN), next);
        }
        previous = next;
    }
    ck_assert_ptr_eq(memory_nearest(memory, previous->address + 4000 * MIB), previous);
    ck_assert_ptr_null(memory_nearest(memory, 0));
    ck_assert_ptr_null(memory_nearest(memory, (uintptr_t)&previous));
    memory_destroy(other);
}

START_TEST(a_freed_allocation_is_remembered) {
    Allocation *first = memory_allocate(memory, MEMORY_GLOBAL, 100);
    memory_free(memory, first);
    ck_assert_uint_ne(memory_allocate(memory, MEMORY_GLOBAL, 100)->address, first->address);
    ck_assert_ptr_eq(memory_find(memory, first->address), first);
    ck_assert(first->freed);
    ck_assert_ptr_eq(memory_by_serial(memory, 1), first);
    ck_assert_ptr_null(memory_by_serial(memory, 3));
}

START_TEST(addresses_come_round_again_past_the_living) {
    Allocation *kept = memory_allocate(memory, MEMORY_GLOBAL, 100);
    bool wrapped = false;
    for (uint64_t last = 0; !wrapped;) {
        Allocation *passing = memory_allocate(memory, MEMORY_GLOBAL, 500 * MIB);
        ck_assert_uint_gt(passing->address, kept->address);
        wrapped = passing->address < last;
        last = passing->address;
        memory_free(memory, passing);
    }
    ck_assert_ptr_eq(memory_find(memory, kept->address), kept);
}

START_TEST(each_kind_has_its_own_room) {
    Allocation *most = memory_allocate(memory, MEMORY_GLOBAL, 500 * MIB);
    ck_assert_uint_eq(memory_used(memory, MEMORY_GLOBAL), 500 * MIB);
    ck_assert_ptr_null(memory_allocate(memory, MEMORY_GLOBAL, 13 * MIB));
    ck_assert_ptr_null(memory_allocate(memory, MEMORY_PINNED, SIZE_MAX));
    ck_assert_ptr_nonnull(memory_allocate(memory, MEMORY_PINNED, 13 * MIB));
    memory_free(memory, most);
    ck_assert_ptr_nonnull(memory_allocate(memory, MEMORY_GLOBAL, 13 * MIB));

    ck_assert_ptr_null(memory_allocate(memory, MEMORY_HEAP, DEFAULT_HEAP_BYTES + 1));
    memory_set_heap_size(memory, 16 * MIB);
    ck_assert_ptr_nonnull(memory_allocate(memory, MEMORY_HEAP, DEFAULT_HEAP_BYTES + 1));
    ck_assert(!memory_hit_ceiling(memory));
}

START_TEST(the_ceiling_covers_every_kind) {
    memory_set_ceiling(memory, 2 * MIB);
    ck_assert_ptr_nonnull(memory_allocate(memory, MEMORY_GLOBAL, MIB));
    ck_assert_ptr_nonnull(memory_allocate(memory, MEMORY_MANAGED, MIB));
    ck_assert(!memory_hit_ceiling(memory));
    ck_assert_ptr_null(memory_allocate(memory, MEMORY_HEAP, 1));
    ck_assert(memory_hit_ceiling(memory));
}

START_TEST(host_bytes_are_registered_once) {
    uint8_t host[100];
    Allocation *middle = memory_register(memory, host + 10, 50);
    ck_assert_ptr_eq(memory_find(memory, (uintptr_t)&host[59]), middle);
    ck_assert_ptr_null(memory_find(memory, (uintptr_t)&host[60]));
    ck_assert_ptr_null(memory_register(memory, host, 11));
    ck_assert_ptr_null(memory_register(memory, host + 59, 2));
    ck_assert_ptr_nonnull(memory_register(memory, host, 10));
    ck_assert_ptr_null(
        memory_register(memory, memory_allocate(memory, MEMORY_PINNED, 8)->bytes, 8));
    memory_free(memory, middle);
    ck_assert_ptr_null(memory_find(memory, (uintptr_t)&host[10]));
}

START_TEST(a_hundred_thousand_allocations_are_all_found) {
    enum { MANY = 100000 };

    for (size_t i = 0; i < MANY; i++)
        memory_allocate(memory, i % 2 ? MEMORY_GLOBAL : MEMORY_HEAP, 24);
    size_t found = 0;
    for (uint64_t serial = 1; serial <= MANY; serial++) {
        Allocation *allocation = memory_by_serial(memory, serial);
        found += memory_find(memory, allocation->address + 23) == allocation;
    }
    ck_assert_uint_eq(found, MANY);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("memory");
    TCase *tests = tcase_create("memory");
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, an_allocation_is_zeroed_and_found_to_the_byte, 0, COUNT_OF(sizes));
    tcase_add_test(tests, addresses_repeat_and_keep_their_distance);
    tcase_add_test(tests, a_freed_allocation_is_remembered);
    tcase_add_test(tests, addresses_come_round_again_past_the_living);
    tcase_add_test(tests, each_kind_has_its_own_room);
    tcase_add_test(tests, the_ceiling_covers_every_kind);
    tcase_add_test(tests, host_bytes_are_registered_once);
    tcase_add_test(tests, a_hundred_thousand_allocations_are_all_found);
    suite_add_tcase(suite, tests);
    return suite;
}
