libsim_la_SOURCES += sim/base/base.c sim/base/base.h sim/base/random.h
