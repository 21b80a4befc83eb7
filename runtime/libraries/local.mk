# The table of jumps behind curand_init.
libsim_la_SOURCES += sim/maths/xorwow.c sim/maths/xorwow.h

# nvcc's binaries. The command reads them too, to say what is wrong with one before it starts.
noinst_LTLIBRARIES += libfatbin.la
libfatbin_la_SOURCES = runtime/libraries/fatbin.c runtime/libraries/fatbin.h
libfatbin_la_LIBADD = $(ZSTD_LIBS)
libcusim_la_LIBADD += libfatbin.la
cusim_SOURCES += cli/binary.c cli/binary.h
cusim_LDADD += libfatbin.la
