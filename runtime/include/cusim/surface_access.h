/* Reading and writing a surface object in a kernel. The x coordinate counts bytes. */
#ifndef CUSIM_SURFACE_ACCESS_H
#define CUSIM_SURFACE_ACCESS_H
#pragma clang system_header

#include "traits.h"

namespace __cusim {

/* A value of that many bytes, in the registers that a surface instruction takes. */
template <size_t Bytes> struct surface_value;

template <> struct surface_value<1> { unsigned short x; };

template <> struct surface_value<2> { unsigned short x; };

template <> struct surface_value<4> { unsigned x; };

template <> struct surface_value<8> { unsigned x, y; };

template <> struct surface_value<16> { unsigned x, y, z, w; };

/* A point is (x, y, z) in a plain array, and (layer, x, y) in a layered one or a cube. */
template <bool Layered> struct surface_point {
    cudaSurfaceObject_t object;
    int first, second, third;
    cudaSurfaceBoundaryMode mode;
};

#define CUSIM_POINT "l"(at.object), "r"(at.first), "r"(at.second), "r"(at.third)

#define CUSIM_BY_MODE(instruction, operands, ...)                                                  \
    if (at.mode == cudaBoundaryModeZero)                                                           \
        asm volatile(instruction ".zero " operands __VA_ARGS__ : "memory");                        \
    else if (at.mode == cudaBoundaryModeClamp)                                                     \
        asm volatile(instruction ".clamp " operands __VA_ARGS__ : "memory");                       \
    else                                                                                           \
        asm volatile(instruction ".trap " operands __VA_ARGS__ : "memory")

#define CUSIM_ACCESS(layered, geometry, bytes, type, values, point, registers)                     \
    CUSIM_DEVICE void surface_load(surface_value<bytes> &v, surface_point<layered> at) {           \
        CUSIM_BY_MODE("suld.b." geometry type, values ", " point ";",                              \
                      : registers("=")                                                             \
                      : CUSIM_POINT);                                                              \
    }                                                                                              \
    CUSIM_DEVICE void surface_store(surface_value<bytes> v, surface_point<layered> at) {           \
        CUSIM_BY_MODE("sust.b." geometry type, point ", " values ";",                              \
                      :                                                                            \
                      : registers(""), CUSIM_POINT);                                               \
    }

#define CUSIM_SHORT(how) how "h"(v.x)
#define CUSIM_WORD(how) how "r"(v.x)
#define CUSIM_TWO_WORDS(how) how "r"(v.x), how "r"(v.y)
#define CUSIM_FOUR_WORDS(how) CUSIM_TWO_WORDS(how), how "r"(v.z), how "r"(v.w)

#define CUSIM_ACCESSES(...)                                                                        \
    CUSIM_ACCESS(false, "3d", __VA_ARGS__) CUSIM_ACCESS(true, "a2d", __VA_ARGS__)
CUSIM_ACCESSES(1, ".b8", "{%0}", "[%1, {%2, %3, %4, %4}]", CUSIM_SHORT)
CUSIM_ACCESSES(2, ".b16", "{%0}", "[%1, {%2, %3, %4, %4}]", CUSIM_SHORT)
CUSIM_ACCESSES(4, ".b32", "{%0}", "[%1, {%2, %3, %4, %4}]", CUSIM_WORD)
CUSIM_ACCESSES(8, ".v2.b32", "{%0, %1}", "[%2, {%3, %4, %5, %5}]", CUSIM_TWO_WORDS)
CUSIM_ACCESSES(16, ".v4.b32", "{%0, %1, %2, %3}", "[%4, {%5, %6, %7, %7}]", CUSIM_FOUR_WORDS)
#undef CUSIM_ACCESSES
#undef CUSIM_FOUR_WORDS
#undef CUSIM_TWO_WORDS
#undef CUSIM_WORD
#undef CUSIM_SHORT
#undef CUSIM_ACCESS
#undef CUSIM_BY_MODE
#undef CUSIM_POINT

template <class Type, bool Layered> CUSIM_DEVICE Type surface_read(surface_point<Layered> at) {
    surface_value<sizeof(Type)> value;
    surface_load(value, at);
    Type result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

template <class Type, bool Layered>
CUSIM_DEVICE void surface_write(Type data, surface_point<Layered> at) {
    surface_value<sizeof(Type)> value = {};
    __builtin_memcpy(&value, &data, sizeof data);
    surface_store(value, at);
}

} // namespace __cusim

#define CUSIM_LIST(...) __VA_ARGS__
#define CUSIM_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define CUSIM_SURFACE(name, parameters, layered, ...)                                              \
    template <class Type>                                                                          \
    CUSIM_DEVICE Type name##read(cudaSurfaceObject_t object, CUSIM_LIST parameters, CUSIM_MODE) {  \
        return __cusim::surface_read<Type, layered>({object, __VA_ARGS__, mode});                  \
    }                                                                                              \
    template <class Type>                                                                          \
    CUSIM_DEVICE void name##read(Type *result, cudaSurfaceObject_t object, CUSIM_LIST parameters,  \
                                 CUSIM_MODE) {                                                     \
        *result = __cusim::surface_read<Type, layered>({object, __VA_ARGS__, mode});               \
    }                                                                                              \
    template <class Type>                                                                          \
    CUSIM_DEVICE void name##write(Type value, cudaSurfaceObject_t object, CUSIM_LIST parameters,   \
                                  CUSIM_MODE) {                                                    \
        __cusim::surface_write<Type, layered>(value, {object, __VA_ARGS__, mode});                 \
    }

CUSIM_SURFACE(surf1D, (int x), false, x, 0, 0)
CUSIM_SURFACE(surf2D, (int x, int y), false, x, y, 0)
CUSIM_SURFACE(surf3D, (int x, int y, int z), false, x, y, z)
CUSIM_SURFACE(surf1DLayered, (int x, int layer), true, layer, x, 0)
CUSIM_SURFACE(surf2DLayered, (int x, int y, int layer), true, layer, x, y)
CUSIM_SURFACE(surfCubemap, (int x, int y, int face), true, face, x, y)
CUSIM_SURFACE(surfCubemapLayered, (int x, int y, int layer_face), true, layer_face, x, y)
#undef CUSIM_SURFACE
#undef CUSIM_MODE

#endif
