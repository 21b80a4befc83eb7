# The CUDA runtime API.
libcusim_la_SOURCES += \
	runtime/core/ending.c runtime/core/ending.h runtime/core/errors.c runtime/core/monitor.c \
	runtime/core/monitor.h runtime/core/runtime.c runtime/core/runtime.h \
	runtime/queue/events.c runtime/queue/events.h runtime/queue/order.h runtime/queue/queue.c \
	runtime/queue/per_thread.c \
	runtime/queue/queue.h runtime/queue/streams.c runtime/queue/streams.h \
	runtime/queue/timeline.c runtime/queue/timeline.h runtime/queue/work.h \
	runtime/kernels/attributes.c runtime/kernels/launch.c runtime/kernels/modules.c \
	runtime/kernels/modules.h runtime/kernels/output.c runtime/kernels/output.h \
	runtime/memory/allocations.c runtime/memory/allocations.h runtime/memory/copies.c \
	runtime/memory/pools.c runtime/memory/pools.h runtime/memory/residency.c \
	runtime/memory/residency.h runtime/memory/transfers.c runtime/memory/transfers.h \
	runtime/races/claims.c runtime/races/claims.h runtime/races/hazards.c \
	runtime/races/hazards.h runtime/races/watch.c runtime/races/watch.h \
	runtime/device/device.c runtime/device/properties.c
libcusim_la_SOURCES += runtime/device/unsupported.c runtime/image.h runtime/inspect.c

user_headers += cusim.h cusim/per_thread.def cusim/unsupported.def
dist_man_MANS += man/cusim.3
dist_doc_DATA += docs/runtime.md docs/examples/grader.cu

check_PROGRAMS += tests/unit/claims_test
tests_unit_claims_test_SOURCES = tests/unit/claims_test.c runtime/races/claims.c
tests_unit_claims_test_CPPFLAGS = $(AM_CPPFLAGS)
tests_unit_claims_test_LDADD = $(unit_libs)
