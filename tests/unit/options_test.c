#include "sim/options/options.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static bool parse(const char *line, Options *options, Error *error) {
    setenv(OPTIONS_VARIABLE, line, true);
    return options_from_environment(options, error);
}

static const struct {
    const char *line;
    bool profile, check_all, check_bounds;
} modes[] = {
    {"", false, true, true},
    {"--profile", true, false, true},
    {"--check --profile", true, true, true},
    {"--profile --check", true, true, true},
    {"--html=/page.html", true, true, true},
    {"--no-check", false, false, false},
    {"--no-check --profile", true, false, false},
    {"--no-check --check", false, true, true},
};

START_TEST(mode_follows_the_options_and_survives_spelling) {
    Options first, second;
    Error error;
    ck_assert(parse(modes[_i].line, &first, &error));
    char *line = options_format(&first);
    ck_assert(parse(line, &second, &error));
    const Options *both[] = {&first, &second};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        ck_assert_int_eq(both[i]->profile, modes[_i].profile);
        ck_assert_int_eq(both[i]->check_all, modes[_i].check_all);
        ck_assert_int_eq(both[i]->check_bounds, modes[_i].check_bounds);
    }
    free(line);
    options_free(&first);
    options_free(&second);
}

START_TEST(values_survive_spelling) {
    Options first, second;
    Error error;
    ck_assert(parse("--json \"/it's é $x\" --seed 18446744073709551615 --jobs=3 --device t4 "
                    "--max-memory 2GiB --timeout 0.5 --fail-on leak --fail-on api-error",
                    &first, &error));
    char *line = options_format(&first);
    ck_assert(parse(line, &second, &error));
    ck_assert_str_eq(second.json, "/it's é $x");
    ck_assert_uint_eq(second.seed, UINT64_MAX);
    ck_assert_uint_eq(second.jobs, 3);
    ck_assert_str_eq(second.device->name, "t4");
    ck_assert_uint_eq(second.max_memory, UINT64_C(2) << 30);
    ck_assert_double_eq(second.timeout, 0.5);
    ck_assert_uint_eq(second.fail_on.count, 2);
    free(line);
    options_free(&first);
    options_free(&second);
}

static const char *const mistakes[][2] = {
    {"--seed -1", "whole number"},
    {"--seed 18446744073709551616", "whole number"},
    {"--jobs 0", "from 1 to"},
    {"--json --profile", "needs a value"},
    {"--profile=yes", "takes no value"},
    {"--device h200", "h100"},
    {"--max-memory 99999999T", "a size"},
    {"--timeout nan", "seconds"},
    {"--jsn x", "unknown option '--jsn'"},
    {"--json 'x", "quote is not closed"},
};

START_TEST(mistakes_are_named) {
    Options options;
    Error error;
    ck_assert(!parse(mistakes[_i][0], &options, &error));
    ck_assert_msg(strstr(error.text, mistakes[_i][1]), "%s", error.text);
    options_free(&options);
}

START_TEST(joined_words_split_into_the_same) {
    Words words = {0}, again = {0};
    Error error;
    WORDS_ADD(&words, "", "a b", "'", "\"", "\\", "\n", "$(x)", "plain");
    char *line = words_join(&words);
    ck_assert(words_split(&again, line, &error));
    ck_assert_uint_eq(again.count, words.count);
    for (size_t i = 0; i < words.count; i++)
        ck_assert_str_eq(again.items[i], words.items[i]);
    free(line);
    words_free(&words);
    words_free(&again);
}

Suite *test_suite(void) {
    Suite *suite = suite_create("options");
    TCase *tests = tcase_create("options");
    tcase_add_loop_test(tests, mode_follows_the_options_and_survives_spelling, 0, COUNT_OF(modes));
    tcase_add_test(tests, values_survive_spelling);
    tcase_add_loop_test(tests, mistakes_are_named, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, joined_words_split_into_the_same);
    suite_add_tcase(suite, tests);
    return suite;
}
