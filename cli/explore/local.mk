cusim_SOURCES += cli/explore/explore.c cli/explore/search.c cli/explore/search.h
