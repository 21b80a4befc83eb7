/* Every build of the lane loops gives the same bits, and they are those of the scalar code. */
#include "sim/base/random.h"
#include "sim/fast/vector/kit.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { PARTS = 16, ROUNDS = 24, ROW_BYTES = GANG_LANES * 8 };

static const uint32_t EDGES32[] = {
    0,          1,          2,          31,         32,         33,         0x7f,       0x80,
    0xff,       0x3c00,     0x7c00,     0x7fff,     0x8000,     0xffff,     0x007fffff, 0x00800000,
    0x3f000000, 0x3f800000, 0x3fc00000, 0x40200000, 0x4b000000, 0x4f000000, 0x4f800000, 0x5f000000,
    0x5f800000, 0x7f7fffff, 0x7f800000, 0x7fa00000, 0x7fc00000, 0x7fffffff};

static const uint64_t EDGES64[] = {0,
                                   1,
                                   63,
                                   64,
                                   0xffffffff,
                                   0x000fffffffffffff,
                                   0x3fe0000000000000,
                                   0x3ff0000000000000,
                                   0x4004000000000000,
                                   0x41e0000000000000,
                                   0x41f0000000000000,
                                   0x43e0000000000000,
                                   0x43f0000000000000,
                                   0x7fefffffffffffff,
                                   0x7ff0000000000000,
                                   0x7ff4000000000000,
                                   0x7ff8000000000001,
                                   0x7fffffffffffffff};

/* An edge of either sign, a number of everyday size, or any bits. */
static uint64_t some_value(Random *random, ScalarType type) {
    bool wide = lane_bytes(type) == 8;
    uint64_t bits = random_next(random), sign = (bits & 1) << (wide ? 63 : 31);
    if (type == TYPE_pred)
        return bits & 1 ? UINT32_MAX : 0;
    switch (random_below(random, 4)) {
    case 0:
        return sign | (wide ? EDGES64[random_below(random, COUNT_OF(EDGES64))]
                            : EDGES32[random_below(random, COUNT_OF(EDGES32))]);
    case 1:
        return sign | (wide ? 0x3fc0000000000000 + (bits >> 9) : 0x3e000000 + (bits >> 38));
    case 2:
        return type == TYPE_f32 || type == TYPE_f64 ? bits : (uint64_t)((int64_t)bits >> 57);
    default:
        return bits;
    }
}

static _Alignas(CACHE_LINE) uint8_t registers[MAX_OPERATION_INPUTS * ROW_BYTES];

static Instruction with_random_inputs(const Operation *operation, Random *random) {
    Instruction instruction = {.operation = operation};
    for (unsigned n = 0; n < MAX_OPERATION_INPUTS; n++) {
        unsigned bytes = lane_bytes(operation->inputs[n]);
        instruction.in[n] =
            (Operand){0, n * ROW_BYTES, (uint16_t)(bytes * WARP_LANES), (uint8_t)bytes};
        for (size_t lane = 0; lane < GANG_LANES; lane++) {
            uint64_t value = some_value(random, operation->inputs[n]);
            memcpy(registers + instruction.in[n].offset + lane * bytes, &value, bytes);
        }
    }
    return instruction;
}

static uint64_t input(const Instruction *instruction, unsigned n, size_t lane) {
    const Operand *in = &instruction->in[n];
    return read_element(registers + in->offset + lane * in->bytes, in->bytes);
}

static void compare_builds(const Instruction *instruction) {
    static _Alignas(CACHE_LINE) uint8_t results[VECTOR_SETS][ROW_BYTES];
    ScalarOperation *scalar = operation_scalar(instruction->operation);
    unsigned bytes = lane_bytes(instruction->operation->result);
    for (VectorSet set = 0; set < VECTOR_SETS && vector_kit(set); set++) {
        operation_loop(instruction->operation, set)(instruction, registers, 0, GANG_WARPS,
                                                    results[set]);
        for (size_t lane = 0; lane < GANG_LANES; lane++) {
            unsigned long long a = input(instruction, 0, lane), b = input(instruction, 1, lane);
            unsigned long long c = input(instruction, 2, lane);
            unsigned long long found = read_element(results[set] + lane * bytes, bytes);
            unsigned long long expected = scalar(a, b, c, input(instruction, 3, lane));
            if (found != expected)
                ck_abort_msg("%s of %llx, %llx, %llx is %llx in set %d, not %llx",
                             instruction->operation->name, a, b, c, found, set, expected);
        }
    }
}

START_TEST(every_operation_gives_the_same_bits) {
    for (size_t index = (size_t)_i; index < operation_count(); index += PARTS) {
        Random random = {index};
        ck_assert_ptr_eq(operation_named(operation_at(index)->name), operation_at(index));
        for (unsigned round = 0; round < ROUNDS; round++) {
            Instruction instruction = with_random_inputs(operation_at(index), &random);
            compare_builds(&instruction);
        }
    }
}

START_TEST(an_unknown_set_is_refused_by_name) {
    Error error;
    setenv(VECTOR_VARIABLE, "mmx", true);
    ck_assert_ptr_null(vector_kit_choose(&error));
    ck_assert_str_eq(error.text, "CUSIM_VECTOR is 'mmx', but must be portable, avx2 or avx512");
    setenv(VECTOR_VARIABLE, "portable", true);
    ck_assert_int_eq(vector_kit_choose(&error)->set, VECTOR_PORTABLE);
    unsetenv(VECTOR_VARIABLE);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("vector");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, every_operation_gives_the_same_bits, 0, PARTS);
    tcase_add_test(tests, an_unknown_set_is_refused_by_name);
    suite_add_tcase(suite, tests);
    return suite;
}
