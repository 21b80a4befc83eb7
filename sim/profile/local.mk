libsim_la_SOURCES += \
    sim/profile/metrics.c sim/profile/metrics.def sim/profile/metrics.h \
    sim/profile/profile.h
