libsim_la_SOURCES += sim/texture/texture.c sim/texture/texture.h
