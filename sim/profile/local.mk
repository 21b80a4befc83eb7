libsim_la_SOURCES += \
    sim/profile/advice.c sim/profile/advice.h \
    sim/profile/architecture.c sim/profile/architecture.h \
    sim/profile/bound.c \
    sim/profile/bounds.def \
    sim/profile/cache.c sim/profile/cache.h \
    sim/profile/counter.c \
    sim/profile/counts.c sim/profile/counts.h \
    sim/profile/cycles.c sim/profile/cycles.h \
    sim/profile/divergence.c \
    sim/profile/fields.c sim/profile/fields.h \
    sim/profile/figures.c sim/profile/figures.h \
    sim/profile/latency.c \
    sim/profile/merge.c \
    sim/profile/metrics.c sim/profile/metrics.def sim/profile/metrics.h \
    sim/profile/model.c sim/profile/model.h \
    sim/profile/plan.c sim/profile/plan.h \
    sim/profile/profile.c sim/profile/profile.h \
    sim/profile/regroup.c sim/profile/regroup.h \
    sim/profile/request.c sim/profile/request.h \
    sim/profile/stretch.c \
    sim/profile/traffic.c \
    sim/profile/unroll.c \
    sim/profile/values.c sim/profile/values.h \
    sim/profile/work.c sim/profile/work.h

check_PROGRAMS += tests/unit/counters_test
tests_unit_counters_test_SOURCES = tests/unit/counters_test.c
tests_unit_counters_test_LDADD = librig.la $(unit_libs)

dist_doc_DATA += docs/accuracy.md docs/counters.md docs/timing.md
