libsim_la_SOURCES += \
	sim/report/advice.c sim/report/advice.h \
	sim/report/findings.c sim/report/findings.def sim/report/findings.h \
	sim/report/host_lines.c sim/report/host_lines.h \
	sim/report/input.c sim/report/input.h \
	sim/report/kernels.c sim/report/kernels.h \
	sim/report/launches.c sim/report/launches.h \
	sim/report/limits.c sim/report/limits.h \
	sim/report/lists.c sim/report/lists.h \
	sim/report/names.c \
	sim/report/output.c sim/report/output.h \
	sim/report/policy.c sim/report/policy.h \
	sim/report/record.c sim/report/record.h \
	sim/report/saved.c sim/report/saved.h \
	sim/report/sections.h \
	sim/report/sources.c sim/report/sources.h \
	sim/report/terminal.c sim/report/terminal.h \
	sim/report/text.c sim/report/text.h \
	sim/report/text_exploration.c sim/report/text_findings.c sim/report/text_profile.c \
	sim/report/values.c sim/report/values.h
# The C++ library has the demangler.
libsim_la_LIBADD += -lstdc++
