libsim_la_SOURCES += \
	sim/gpu/gpu.c sim/gpu/gpu.h \
	sim/gpu/problems.c sim/gpu/problems.h \
	sim/gpu/wording.c sim/gpu/wording.h
