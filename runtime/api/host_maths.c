/* Lends the device's rarer maths functions to host code, as cusim/maths_host.h declares them. */
#include "runtime/include/cusim/maths_host.h"
#include "sim/maths/special.h"

#define LEND(name)                                                                                 \
    __attribute__((visibility("default"))) double __cusim_##name(double x) {                       \
        return maths_##name(x);                                                                    \
    }
CUSIM_HOST_ROUTINES(LEND)
