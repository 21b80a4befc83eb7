/* CUDA's short vectors, char1 to double4, and dim3. Usable from C. */
#ifndef CUSIM_VECTOR_TYPES_H
#define CUSIM_VECTOR_TYPES_H

#include "host_defines.h"

/* Calls FAMILY(name, element type) for each family of vectors. */
#define CUSIM_VECTOR_FAMILIES(FAMILY)                                                              \
    FAMILY(char, signed char)                                                                      \
    FAMILY(uchar, unsigned char)                                                                   \
    FAMILY(short, short)                                                                           \
    FAMILY(ushort, unsigned short)                                                                 \
    FAMILY(int, int)                                                                               \
    FAMILY(uint, unsigned int)                                                                     \
    FAMILY(float, float)                                                                           \
    CUSIM_WIDE_VECTOR_FAMILIES(FAMILY)

/* Those of 8-byte elements, whose vectors of four also come with a stated alignment. */
#define CUSIM_WIDE_VECTOR_FAMILIES(FAMILY)                                                         \
    FAMILY(long, long)                                                                             \
    FAMILY(ulong, unsigned long)                                                                   \
    FAMILY(longlong, long long)                                                                    \
    FAMILY(ulonglong, unsigned long long)                                                          \
    FAMILY(double, double)

#define CUSIM_VECTOR(name, alignment, members)                                                     \
    typedef struct __attribute__((aligned(alignment))) name {                                      \
        members;                                                                                   \
    } name;

/* Vectors of two and four are aligned to their size, up to 16 bytes, so one access moves them. */
#define CUSIM_FAMILY(name, Element)                                                                \
    CUSIM_VECTOR(name##1, sizeof(Element), Element x)                                              \
    CUSIM_VECTOR(name##2, 2 * sizeof(Element), Element x; Element y)                               \
    CUSIM_VECTOR(name##3, sizeof(Element), Element x; Element y; Element z)                        \
    CUSIM_VECTOR(name##4, sizeof(Element) < 4 ? 4 * sizeof(Element) : 16, Element x; Element y;    \
                 Element z; Element w)
CUSIM_VECTOR_FAMILIES(CUSIM_FAMILY)
#undef CUSIM_FAMILY

#define CUSIM_FAMILY(name, Element)                                                                \
    CUSIM_VECTOR(name##4_16a, 16, Element x; Element y; Element z; Element w)                      \
    CUSIM_VECTOR(name##4_32a, 32, Element x; Element y; Element z; Element w)
CUSIM_WIDE_VECTOR_FAMILIES(CUSIM_FAMILY)
#undef CUSIM_FAMILY
#undef CUSIM_VECTOR

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    __host__ __device__ CUSIM_INLINE constexpr dim3(unsigned int width = 1, unsigned int height = 1,
                                                    unsigned int depth = 1)
        : x(width), y(height), z(depth) {}

    __host__ __device__ CUSIM_INLINE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}

    __host__ __device__ CUSIM_INLINE constexpr operator uint3() const {
        return uint3{x, y, z};
    }
#endif
} dim3;

#endif
