/* Reading a texture object in a kernel. Each fetch is one PTX instruction with four results. */
#ifndef CUSIM_TEXTURE_FETCH_H
#define CUSIM_TEXTURE_FETCH_H
#pragma clang system_header

#include "traits.h"

namespace __cusim {

template <class Channel> __device__ CUSIM_INLINE Channel channel_from(unsigned bits) {
    return (Channel)bits;
}

template <> __device__ CUSIM_INLINE float channel_from<float>(unsigned bits) {
    return bit_cast<float>(bits);
}

template <int Channels> struct count {};

template <class Type, class Channel> __device__ CUSIM_INLINE Type texel_from(uint4 bits, count<1>) {
    return Type{channel_from<Channel>(bits.x)};
}

template <class Type, class Channel> __device__ CUSIM_INLINE Type texel_from(uint4 bits, count<2>) {
    return Type{channel_from<Channel>(bits.x), channel_from<Channel>(bits.y)};
}

template <class Type, class Channel> __device__ CUSIM_INLINE Type texel_from(uint4 bits, count<4>) {
    return Type{channel_from<Channel>(bits.x), channel_from<Channel>(bits.y),
                channel_from<Channel>(bits.z), channel_from<Channel>(bits.w)};
}

template <class Type> __device__ CUSIM_INLINE Type texel_from(uint4 bits) {
    static_assert(texel<Type>::channels != 0,
                  "a texel has 1, 2 or 4 channels of char, short, int or float");
    return texel_from<Type, typename texel<Type>::channel>(bits, count<texel<Type>::channels>());
}

} // namespace __cusim

#define CUSIM_LIST(...) __VA_ARGS__

/* The coordinates are operands 5 and up. */
#define CUSIM_SAMPLE(instruction, coordinates, ...)                                                \
    asm volatile(instruction " {%0, %1, %2, %3}, [%4, {" coordinates "}];"                         \
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)                          \
                 : "l"(object), __VA_ARGS__)

/* Defines name<Type>(object, ...), and the form that stores its result through a pointer. */
#define CUSIM_FETCH(name, parameters, arguments, statement)                                        \
    template <class Type>                                                                          \
    CUSIM_DEVICE Type name(cudaTextureObject_t object, CUSIM_LIST parameters) {                    \
        uint4 bits;                                                                                \
        statement;                                                                                 \
        return __cusim::texel_from<Type>(bits);                                                    \
    }                                                                                              \
    template <class Type>                                                                          \
    CUSIM_DEVICE void name(Type *result, cudaTextureObject_t object, CUSIM_LIST parameters) {      \
        *result = name<Type>(object, CUSIM_LIST arguments);                                        \
    }

/* Without mipmaps there is one level, so a level of detail or a gradient changes nothing. */
#define CUSIM_FETCHES(name, Gradient, parameters, arguments, geometry, ...)                        \
    CUSIM_FETCH(name, parameters, arguments,                                                       \
                CUSIM_SAMPLE("tex." geometry ".v4.u32.f32", __VA_ARGS__))                          \
    CUSIM_FETCH(name##Lod, (CUSIM_LIST parameters, float level), (CUSIM_LIST arguments, level),    \
                CUSIM_SAMPLE("tex." geometry ".v4.u32.f32", __VA_ARGS__))                          \
    CUSIM_FETCH(name##Grad, (CUSIM_LIST parameters, Gradient dx, Gradient dy),                     \
                (CUSIM_LIST arguments, dx, dy),                                                    \
                CUSIM_SAMPLE("tex." geometry ".v4.u32.f32", __VA_ARGS__))

CUSIM_FETCH(tex1Dfetch, (int x), (x), CUSIM_SAMPLE("tex.1d.v4.u32.s32", "%5", "r"(x)))
CUSIM_FETCHES(tex1D, float, (float x), (x), "1d", "%5", "f"(x))
CUSIM_FETCHES(tex2D, float2, (float x, float y), (x, y), "2d", "%5, %6", "f"(x), "f"(y))
CUSIM_FETCHES(tex3D, float4, (float x, float y, float z), (x, y, z), "3d", "%5, %6, %7, %7", "f"(x),
              "f"(y), "f"(z))
CUSIM_FETCHES(tex1DLayered, float, (float x, int layer), (x, layer), "a1d", "%5, %6", "r"(layer),
              "f"(x))
CUSIM_FETCHES(tex2DLayered, float2, (float x, float y, int layer), (x, y, layer), "a2d",
              "%5, %6, %7, %7", "r"(layer), "f"(x), "f"(y))
CUSIM_FETCHES(texCubemap, float4, (float x, float y, float z), (x, y, z), "cube", "%5, %6, %7, %7",
              "f"(x), "f"(y), "f"(z))
CUSIM_FETCHES(texCubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer),
              "acube", "%5, %6, %7, %8", "r"(layer), "f"(x), "f"(y), "f"(z))

#define CUSIM_GATHER(letter) CUSIM_SAMPLE("tld4." letter ".2d.v4.u32.f32", "%5, %6", "f"(x), "f"(y))

/* One channel of the four texels that a linear filter would blend. */
template <class Type>
CUSIM_DEVICE Type tex2Dgather(cudaTextureObject_t object, float x, float y, int channel = 0) {
    uint4 bits;
    if (channel == 0)
        CUSIM_GATHER("r");
    else if (channel == 1)
        CUSIM_GATHER("g");
    else if (channel == 2)
        CUSIM_GATHER("b");
    else
        CUSIM_GATHER("a");
    return __cusim::texel_from<Type>(bits);
}

template <class Type>
CUSIM_DEVICE void tex2Dgather(Type *result, cudaTextureObject_t object, float x, float y,
                              int channel = 0) {
    *result = tex2Dgather<Type>(object, x, y, channel);
}

#undef CUSIM_GATHER
#undef CUSIM_FETCHES
#undef CUSIM_FETCH
#undef CUSIM_SAMPLE

#endif
