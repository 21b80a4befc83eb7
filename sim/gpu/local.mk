libsim_la_SOURCES += \
	sim/gpu/focus.c sim/gpu/focus.h \
	sim/gpu/footprints.c sim/gpu/footprints.h \
	sim/gpu/gpu.c sim/gpu/gpu.h \
	sim/gpu/problems.c sim/gpu/problems.h \
	sim/gpu/trace.c sim/gpu/trace.h \
	sim/gpu/verdicts.c sim/gpu/verdicts.h \
	sim/gpu/wording.c sim/gpu/wording.h
