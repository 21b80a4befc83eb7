# The table of jumps behind curand_init.
libsim_la_SOURCES += sim/maths/xorwow.c sim/maths/xorwow.h
