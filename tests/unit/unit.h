/* What every unit test program shares. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <check.h>

/* Each program defines this; main() runs it. */
Suite *test_suite(void);

#endif
