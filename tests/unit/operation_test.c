/* Each row of the table of operations computes what its kind promises to the analyses. */
#include "sim/base/base.h"
#include "sim/base/random.h"
#include "sim/check/undefined/flow.h"
#include "tests/unit/unit.h"

enum { ROUNDS = 2000 };

typedef __int128_t Integer; /* holds the value of any type, signed or not */

static uint64_t wrapped(Integer value, ScalarType type) {
    return (uint64_t)value & UINT64_MAX >> (64 - type_bits(type));
}

static Integer as_type(uint64_t bits, ScalarType type) {
    Integer value = wrapped(bits, type), top = (Integer)1 << (type_bits(type) - 1);
    return is_signed_type(type) && value >= top ? value - 2 * top : value;
}

/* Small numbers of either sign as often as large ones, and anything above a narrow value. */
static uint64_t some_bits(Random *random, ScalarType type) {
    uint64_t bits = (uint64_t)((int64_t)random_next(random) >> random_below(random, 64));
    return type == TYPE_pred ? (bits & 1) * UINT32_MAX : bits;
}

static Integer product(Integer a, Integer b) {
    return (uint64_t)a * (uint64_t)b;
}

/* False for the kinds that promise no one value. */
static bool promised(const Operation *operation, const Integer *in, Integer *value) {
    Integer a = in[0], b = in[1], c = in[2];
    unsigned shift = b >= 0 && b < 64 ? (unsigned)b : 64;
    /* clang-format off */
    switch (operation->kind) {
    case KIND_COPY:
    case KIND_RESIZE:           *value = a; break;
    case KIND_PACK:             *value = a | b << type_bits(operation->inputs[0]); break;
    case KIND_SELECT:           *value = c ? a : b; break;
    case KIND_ADD:              *value = a + b; break;
    case KIND_SUBTRACT:         *value = a - b; break;
    case KIND_NEGATE:           *value = -a; break;
    case KIND_MULTIPLY:         *value = product(a, b); break;
    case KIND_MULTIPLY_ADD:     *value = product(a, b) + c; break;
    case KIND_SHIFT_LEFT:       *value = product(a, (Integer)1 << shift); break;
    case KIND_SHIFT_RIGHT:      *value = a >> shift; break;
    case KIND_AND:              *value = a & b; break;
    case KIND_OR:               *value = a | b; break;
    case KIND_XOR:              *value = a ^ b; break;
    case KIND_NOT:              *value = ~a; break;
    case KIND_MINIMUM:          *value = a < b ? a : b; break;
    case KIND_MAXIMUM:          *value = a > b ? a : b; break;
    case KIND_EXCHANGE:         *value = b; break;
    case KIND_COMPARE_AND_SWAP: *value = a == b ? c : a; break;
    default:                    return false;
    }
    /* clang-format on */
    return true;
}

/* Returns whether there was a promise to keep. */
static bool try_once(const Operation *operation, Random *random) {
    ScalarOperation *scalar = operation_scalar(operation);
    uint64_t bits[MAX_OPERATION_INPUTS];
    Integer in[MAX_OPERATION_INPUTS], value = 0;
    for (unsigned n = 0; n < MAX_OPERATION_INPUTS; n++) {
        bits[n] = some_bits(random, operation->inputs[n]);
        in[n] = as_type(bits[n], operation->inputs[n]);
    }
    if (operation->kind == KIND_COMPARE)
        value = scalar(1, 1U + (in[0] < in[1]) - (in[0] > in[1]), 0, 0);
    else if (!promised(operation, in, &value))
        return false;
    uint64_t found = scalar(bits[0], bits[1], bits[2], bits[3]);
    if (wrapped(found, operation->result) != wrapped(value, operation->result))
        ck_abort_msg("%s of %llx, %llx and %llx is %llx, which is not of its kind", operation->name,
                     (unsigned long long)bits[0], (unsigned long long)bits[1],
                     (unsigned long long)bits[2], (unsigned long long)found);
    return true;
}

START_TEST(every_operation_is_of_its_kind) {
    size_t promises = 0;
    for (size_t index = 0; index < operation_count(); index++) {
        Random random = {index};
        for (unsigned round = 0; round < ROUNDS && try_once(operation_at(index), &random); round++)
            promises += round == 0;
    }
    ck_assert_uint_gt(promises, 100);
}

START_TEST(packed_saturating_and_carrying_forms_promise_nothing) {
    static const char *const names[] = {"add.u16x2",   "neg.f16x2",          "min.s16x2",
                                        "add.sat.s32", "add_with_carry.u32", "mad.hi.u32"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_int_eq(operation_named(names[i])->kind, KIND_OTHER);
}

/* Under .rc8 a selector of 1 means byte 1 four times, not byte 1 and then byte 0 three times. */
START_TEST(undefined_bytes_follow_a_permutation_in_any_mode) {
    const FlowInput in[MAX_OPERATION_INPUTS] = {{.undefined = 0xff}, {0}, {.value = 1}};
    ck_assert_uint_eq(flow_through(operation_named("prmt.u32"), in).undefined, 0xffffff00);
    ck_assert_uint_eq(flow_through(operation_named("prmt.b32.rc8"), in).undefined, 0);
}

/* The padding above a bit-field may go through arithmetic before it is masked. */
START_TEST(undefined_bits_spread_only_upwards_in_sums_and_products) {
    const FlowInput in[MAX_OPERATION_INPUTS] = {{0}, {.undefined = 0x00ff0000}};
    ck_assert_uint_eq(flow_through(operation_named("mul.lo.u32"), in).undefined, 0xffff0000);
    ck_assert_uint_eq(flow_through(operation_named("sub.u32"), in).undefined, 0xffff0000);
    ck_assert_uint_eq(flow_through(operation_named("div.u32"), in).undefined, 0xffffffff);
}

START_TEST(a_complement_leaves_undefined_bits_where_they_are) {
    const FlowInput in[MAX_OPERATION_INPUTS] = {{.undefined = 0xff000000}};
    ck_assert_uint_eq(flow_through(operation_named("not.u32"), in).undefined, 0xff000000);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("operation");
    TCase *tests = tcase_create("all");
    tcase_add_test(tests, every_operation_is_of_its_kind);
    tcase_add_test(tests, packed_saturating_and_carrying_forms_promise_nothing);
    tcase_add_test(tests, undefined_bytes_follow_a_permutation_in_any_mode);
    tcase_add_test(tests, undefined_bits_spread_only_upwards_in_sums_and_products);
    tcase_add_test(tests, a_complement_leaves_undefined_bits_where_they_are);
    suite_add_tcase(suite, tests);
    return suite;
}
