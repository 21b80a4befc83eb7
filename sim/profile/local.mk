libsim_la_SOURCES += \
    sim/profile/architecture.c sim/profile/architecture.h \
    sim/profile/cycles.c sim/profile/cycles.h \
    sim/profile/merge.c \
    sim/profile/metrics.c sim/profile/metrics.def sim/profile/metrics.h \
    sim/profile/plan.c sim/profile/plan.h \
    sim/profile/profile.h \
    sim/profile/request.c sim/profile/request.h \
    sim/profile/stretch.c \
    sim/profile/unroll.c \
    sim/profile/values.c sim/profile/values.h \
    sim/profile/work.c sim/profile/work.h
