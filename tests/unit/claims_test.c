#include "runtime/races/claims.h"
#include "sim/base/random.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { BYTES = 200, ROUNDS = 60 };

static uint64_t owner_of(const ByteClaims *claims, uint64_t offset) {
    size_t i = claims_from(claims, offset);
    return i < claims->count && claims->items[i].offset <= offset ? claims->items[i].author.task
                                                                  : 0;
}

static void add_random_spans(ByteClaims *claims, uint64_t *owners, Random *random, uint64_t task) {
    VECTOR(Span) spans = {0};
    uint64_t longest = 1 + random_below(random, 40);
    for (uint64_t at = random_below(random, BYTES); at < BYTES && random_below(random, 8);) {
        uint64_t size = 1 + random_below(random, longest);
        size = size < BYTES - at ? size : BYTES - at;
        PUSH(spans, (Span){.offset = at, .size = size});
        for (uint64_t i = 0; i < size; i++)
            owners[at + i] = task;
        at += size + random_below(random, 12);
    }
    claims_add(claims, spans.items, spans.count, (Claimant){.task = task});
    free(spans.items);
}

START_TEST(claims_agree_with_an_owner_for_each_byte) {
    Random random = {(uint64_t)_i};
    ByteClaims claims = {0};
    uint64_t owners[BYTES] = {0};
    size_t wrong = 0;
    for (uint64_t task = 1; task <= ROUNDS; task++) {
        add_random_spans(&claims, owners, &random, task);
        for (uint64_t offset = 0; offset < BYTES; offset++)
            wrong += owner_of(&claims, offset) != owners[offset];
        for (size_t i = 0; i < claims.count; i++)
            wrong += claims.items[i].offset >= claims.items[i].end ||
                     (i > 0 && claims.items[i - 1].end > claims.items[i].offset);
    }
    free(claims.items);
    ck_assert_uint_eq(wrong, 0);
}

END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("claims");
    TCase *tests = tcase_create("claims");
    tcase_add_loop_test(tests, claims_agree_with_an_owner_for_each_byte, 0, 40);
    suite_add_tcase(suite, tests);
    return suite;
}
