libsim_la_SOURCES += \
	sim/check/bits.h \
	sim/check/checker.c sim/check/checker.h \
	sim/check/clock.c sim/check/clock.h \
	sim/check/conflict.c sim/check/conflict.h \
	sim/check/detector.c sim/check/detector.h \
	sim/check/flow.c sim/check/flow.h \
	sim/check/history.c sim/check/history.h \
	sim/check/interval.c sim/check/interval.h \
	sim/check/journal.c sim/check/journal.h \
	sim/check/order.c sim/check/order.h \
	sim/check/role.h \
	sim/check/screen.c sim/check/screen.h \
	sim/check/shadow.c sim/check/shadow.h \
	sim/check/outline.c sim/check/outline.h \
	sim/check/story.c sim/check/story.h \
	sim/check/survey.c sim/check/survey.h \
	sim/check/table.c sim/check/table.h \
	sim/check/taint.c sim/check/taint.h \
	sim/check/trail.c sim/check/trail.h \
	sim/check/verdict.c sim/check/verdict.h \
	sim/check/watch.h

check_PROGRAMS += tests/unit/race_test
tests_unit_race_test_SOURCES = tests/unit/race_test.c \
	tests/unit/race_reference.c tests/unit/race_reference.h
tests_unit_race_test_LDADD = $(unit_libs)

check_PROGRAMS += tests/unit/screen_test
tests_unit_screen_test_SOURCES = tests/unit/screen_test.c
tests_unit_screen_test_LDADD = librig.la $(unit_libs)

dist_man_MANS += man/cusim-findings.7
dist_doc_DATA += docs/checking.md
