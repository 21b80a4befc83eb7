libsim_la_SOURCES += \
	sim/report/findings.c sim/report/findings.def sim/report/findings.h \
	sim/report/host_lines.c sim/report/host_lines.h \
	sim/report/launches.c sim/report/launches.h \
	sim/report/limits.c sim/report/limits.h \
	sim/report/names.c \
	sim/report/output.c sim/report/output.h \
	sim/report/policy.c sim/report/policy.h \
	sim/report/record.c sim/report/record.h \
	sim/report/sources.c sim/report/sources.h \
	sim/report/terminal.c sim/report/terminal.h \
	sim/report/text.c sim/report/text.h \
	sim/report/values.c sim/report/values.h
# The C++ library has the demangler.
libsim_la_LIBADD += -lstdc++
