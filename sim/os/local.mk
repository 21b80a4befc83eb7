libsim_la_SOURCES += sim/os/os.h sim/os/linux.c
