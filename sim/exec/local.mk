libsim_la_SOURCES += \
	sim/exec/access.c sim/exec/access.h sim/exec/atomic.c sim/exec/barrier.c \
	sim/exec/barrier.h sim/exec/bind.c sim/exec/block.h sim/exec/collective.c \
	sim/exec/collective.h sim/exec/compute.c sim/exec/control.c sim/exec/fetch.c \
	sim/exec/foresight.c sim/exec/foresight.h sim/exec/handlers.h sim/exec/interleave.c \
	sim/exec/lanes.h sim/exec/launch.c sim/exec/launch.h sim/exec/machine.c \
	sim/exec/machine.h sim/exec/observer.h sim/exec/parking.c sim/exec/path.c \
	sim/exec/path.h sim/exec/piecemeal.c sim/exec/pool.c sim/exec/pool.h sim/exec/presets.c \
	sim/exec/printf.c sim/exec/printf.h sim/exec/problems.c sim/exec/problems.h \
	sim/exec/region.c sim/exec/region.h sim/exec/grid.h sim/exec/slot.c sim/exec/slot.h \
	sim/exec/services.c sim/exec/shape.c sim/exec/shape.h sim/exec/spin.c sim/exec/spin.h \
	sim/exec/unit.h sim/exec/variables.c sim/exec/vector/build.h sim/exec/vector/choose.c \
	sim/exec/vector/kit.h sim/exec/workers.c

# Rows of registers are read as whichever type an instruction wants.
AM_CFLAGS += -fno-strict-aliasing

# One source, built for each instruction set.
vector_sources = sim/exec/vector/loops.c sim/exec/vector/moves.c sim/exec/vector/rows.c \
	sim/exec/vector/shapes.c
vector_flags = $(AM_CFLAGS) -ftree-vectorize $(VECTOR_CFLAGS) -fno-math-errno -fno-trapping-math

noinst_LTLIBRARIES += libportable.la
libsim_la_LIBADD += libportable.la
libportable_la_SOURCES = $(vector_sources)
libportable_la_CFLAGS = $(vector_flags) -DBUILD=VECTOR_PORTABLE

if HOST_X86_64
avx2_flags = $(vector_flags) -mavx2 -mfma -mbmi -mbmi2
noinst_LTLIBRARIES += libavx2.la libavx512.la
libsim_la_LIBADD += libavx2.la libavx512.la
libavx2_la_SOURCES = $(vector_sources)
libavx2_la_CFLAGS = $(avx2_flags) -DBUILD=VECTOR_AVX2
libavx512_la_SOURCES = $(vector_sources)
libavx512_la_CFLAGS = $(avx2_flags) -mavx512vl -mavx512bw -mavx512dq -mavx512cd \
	-mprefer-vector-width=512 -DBUILD=VECTOR_AVX512
endif

check_LTLIBRARIES += librig.la
librig_la_SOURCES = tests/unit/rig.c tests/unit/rig.h

check_PROGRAMS += tests/unit/access_test tests/unit/control_test tests/unit/foresight_test \
	tests/unit/ptx_test tests/unit/random_kernel_test tests/unit/schedule_test \
	tests/unit/vector_test
tests_unit_access_test_SOURCES = tests/unit/access_test.c
tests_unit_access_test_LDADD = librig.la $(unit_libs)
tests_unit_control_test_SOURCES = tests/unit/control_test.c
tests_unit_control_test_LDADD = librig.la $(unit_libs)
tests_unit_foresight_test_SOURCES = tests/unit/foresight_test.c
tests_unit_foresight_test_LDADD = librig.la $(unit_libs)
tests_unit_ptx_test_SOURCES = tests/unit/ptx_test.c
tests_unit_ptx_test_LDADD = librig.la $(unit_libs)
tests_unit_random_kernel_test_SOURCES = tests/unit/random_kernel_test.c
tests_unit_random_kernel_test_LDADD = librig.la $(unit_libs)
tests_unit_schedule_test_SOURCES = tests/unit/schedule_test.c
tests_unit_schedule_test_LDADD = librig.la $(unit_libs)
tests_unit_vector_test_SOURCES = tests/unit/vector_test.c
tests_unit_vector_test_LDADD = librig.la $(unit_libs)

# The scheduler and the pool under ThreadSanitizer, which needs addresses that are not randomised.
check-threads: $(wildcard $(srcdir)/sim/exec/*.c) $(srcdir)/tests/unit/schedule_test.c librig.la \
		libunit.la libsim.la
	$(AM_V_CCLD)$(LIBTOOL) --silent --tag=CC --mode=link $(COMPILE) -O1 -fsanitize=thread \
		-o tests/unit/threads $^ $(CHECK_LIBS)
	CK_TIMEOUT_MULTIPLIER=10 TSAN_OPTIONS=halt_on_error=1 setarch -R tests/unit/threads
CLEANFILES += tests/unit/threads
.PHONY: check-threads
