/* make_float4 and its kin, for every type of vector_types.h. */
#ifndef CUSIM_VECTOR_FUNCTIONS_H
#define CUSIM_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#define CUSIM_MAKE(Vector, parameters, ...)                                                        \
    CUSIM_HOST_DEVICE Vector make_##Vector parameters {                                            \
        Vector vector = {__VA_ARGS__};                                                             \
        return vector;                                                                             \
    }
#define CUSIM_MAKE_FOUR(Vector, Element)                                                           \
    CUSIM_MAKE(Vector, (Element x, Element y, Element z, Element w), x, y, z, w)

#define CUSIM_FAMILY(name, Element)                                                                \
    CUSIM_MAKE(name##1, (Element x), x)                                                            \
    CUSIM_MAKE(name##2, (Element x, Element y), x, y)                                              \
    CUSIM_MAKE(name##3, (Element x, Element y, Element z), x, y, z)                                \
    CUSIM_MAKE_FOUR(name##4, Element)
CUSIM_VECTOR_FAMILIES(CUSIM_FAMILY)
#undef CUSIM_FAMILY

#define CUSIM_FAMILY(name, Element)                                                                \
    CUSIM_MAKE_FOUR(name##4_16a, Element) CUSIM_MAKE_FOUR(name##4_32a, Element)
CUSIM_WIDE_VECTOR_FAMILIES(CUSIM_FAMILY)
#undef CUSIM_FAMILY
#undef CUSIM_MAKE_FOUR
#undef CUSIM_MAKE

#endif
