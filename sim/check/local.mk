libsim_la_SOURCES += \
	sim/check/bits.h \
	sim/check/shadow.c sim/check/shadow.h
