/* CUDA arrays: device memory of texels, which only copies, textures and surfaces can reach. */
#ifndef CUSIM_ARRAYS_H
#define CUSIM_ARRAYS_H

#include "../driver_types.h"
#include "../library_types.h"

typedef enum cudaChannelFormatKind {
    cudaChannelFormatKindSigned = 0,
    cudaChannelFormatKindUnsigned = 1,
    cudaChannelFormatKindFloat = 2,
    cudaChannelFormatKindNone = 3
} cudaChannelFormatKind;

typedef struct cudaChannelFormatDesc {
    int x, y, z, w; /* the bits of each channel */
    cudaChannelFormatKind f;
} cudaChannelFormatDesc;

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02
#define cudaArrayCubemap 0x04
#define cudaArrayTextureGather 0x08

typedef struct cudaArray cudaArray;

CUSIM_LIBRARY_BEGIN

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array);

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height CUSIM_DEFAULT(0), unsigned flags CUSIM_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags CUSIM_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array);

/* In these, x and width are bytes. */
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind,
                                     cudaStream_t stream CUSIM_DEFAULT(0));
cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind,
                                       cudaStream_t stream CUSIM_DEFAULT(0));
cudaError_t
cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                         size_t from_x, size_t from_y, size_t width, size_t height,
                         enum cudaMemcpyKind kind CUSIM_DEFAULT(cudaMemcpyDeviceToDevice));

/* These run on from the end of one row into the next. */
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, enum cudaMemcpyKind kind,
                                   cudaStream_t stream CUSIM_DEFAULT(0));
cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, enum cudaMemcpyKind kind,
                                     cudaStream_t stream CUSIM_DEFAULT(0));

typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *array,
                                     const cudaChannelFormatDesc *format, struct cudaExtent extent,
                                     unsigned levels, unsigned flags CUSIM_DEFAULT(0))
    CUSIM_LACKS("mipmapped arrays");

CUSIM_LIBRARY_END

#ifdef __cplusplus
#include "../vector_types.h"

namespace __cusim {

/* A type that a texel can have. The registers that carry its channels are 32 bits wide. */
template <class Type> struct texel {
    typedef char channel;

    enum { channels = 0, kind = cudaChannelFormatKindNone };
};

#define CUSIM_TEXEL(Type, Channel, count, format, Floats)                                          \
    template <> struct texel<Type> {                                                               \
        typedef Channel channel;                                                                   \
        typedef Floats floats;                                                                     \
        enum { channels = count, kind = cudaChannelFormatKind##format };                           \
    };
#define CUSIM_TEXELS(name, Channel, format)                                                        \
    CUSIM_TEXEL(Channel, Channel, 1, format, float)                                                \
    CUSIM_TEXEL(name##1, Channel, 1, format, float1)                                               \
    CUSIM_TEXEL(name##2, Channel, 2, format, float2)                                               \
    CUSIM_TEXEL(name##4, Channel, 4, format, float4)
CUSIM_TEXEL(char, signed char, 1, Signed, float)
CUSIM_TEXELS(char, signed char, Signed)
CUSIM_TEXELS(uchar, unsigned char, Unsigned)
CUSIM_TEXELS(short, short, Signed)
CUSIM_TEXELS(ushort, unsigned short, Unsigned)
CUSIM_TEXELS(int, int, Signed)
CUSIM_TEXELS(uint, unsigned int, Unsigned)
CUSIM_TEXELS(float, float, Float)
#undef CUSIM_TEXELS
#undef CUSIM_TEXEL

inline cudaChannelFormatDesc format_of(int channels, int bits, int kind) {
    return cudaCreateChannelDesc(channels > 0 ? bits : 0, channels > 1 ? bits : 0,
                                 channels > 2 ? bits : 0, channels > 3 ? bits : 0,
                                 static_cast<cudaChannelFormatKind>(kind));
}

} // namespace __cusim

template <class Type> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef __cusim::texel<Type> Texel;
    return __cusim::format_of(Texel::channels, 8 * sizeof(typename Texel::channel), Texel::kind);
}

#define CUSIM_HALF_FORMAT(name, channels)                                                          \
    inline cudaChannelFormatDesc name() {                                                          \
        return __cusim::format_of(channels, 16, cudaChannelFormatKindFloat);                       \
    }
CUSIM_HALF_FORMAT(cudaCreateChannelDescHalf, 1)
CUSIM_HALF_FORMAT(cudaCreateChannelDescHalf1, 1)
CUSIM_HALF_FORMAT(cudaCreateChannelDescHalf2, 2)
CUSIM_HALF_FORMAT(cudaCreateChannelDescHalf4, 4)
#undef CUSIM_HALF_FORMAT

#endif
#endif
