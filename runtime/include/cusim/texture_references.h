/*
 * Texture and surface references: file-scope variables that are bound to memory. CUDA 12 removed
 * them in favour of objects. In a kernel, a reference stands for the object that it is bound to.
 */
#ifndef CUSIM_TEXTURE_REFERENCES_H
#define CUSIM_TEXTURE_REFERENCES_H

#define cudaTextureType1D 0x01
#define cudaTextureType2D 0x02
#define cudaTextureType3D 0x03
#define cudaTextureTypeCubemap 0x0C
#define cudaTextureType1DLayered 0xF1
#define cudaTextureType2DLayered 0xF2
#define cudaTextureTypeCubemapLayered 0xFC

#define cudaSurfaceType1D cudaTextureType1D
#define cudaSurfaceType2D cudaTextureType2D
#define cudaSurfaceType3D cudaTextureType3D
#define cudaSurfaceTypeCubemap cudaTextureTypeCubemap
#define cudaSurfaceType1DLayered cudaTextureType1DLayered
#define cudaSurfaceType2DLayered cudaTextureType2DLayered
#define cudaSurfaceTypeCubemapLayered cudaTextureTypeCubemapLayered

/* A launch takes these settings as they are at that moment. */
typedef struct textureReference {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
    int sRGB;
    unsigned maxAnisotropy;
} textureReference;

typedef struct surfaceReference {
    cudaChannelFormatDesc channelDesc;
} surfaceReference;

CUSIM_LIBRARY_BEGIN

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes CUSIM_DEFAULT(~0U));
cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch);
cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format);
cudaError_t cudaUnbindTexture(const textureReference *reference);
cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format);

CUSIM_LIBRARY_END

#if defined(__CUDA__) && defined(__clang__)
#pragma clang system_header

/* The host's pass alone gives the note, so that it appears once. */
#ifdef __CUDA_ARCH__
#define CUSIM_REPLACED_BY(function)
#else
#define CUSIM_REPLACED_BY(function) CUSIM_REMOVED("an object from " function)
#endif

/*
 * Newer programs use the names `texture` and `surface` for things of their own. cusim-cc puts the
 * namespace before them in a program that turns out to mean these templates.
 */
namespace __cusim {

template <class Type, int Shape = cudaTextureType1D,
          cudaTextureReadMode Mode = cudaReadModeElementType>
struct __attribute__((device_builtin_texture_type)) texture : textureReference {
    CUSIM_REPLACED_BY("cudaCreateTextureObject")

    __host__ texture(int unit_coordinates = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                     cudaTextureAddressMode edge = cudaAddressModeClamp,
                     cudaChannelFormatDesc format = cudaCreateChannelDesc<Type>())
        : textureReference{unit_coordinates, filter, {edge, edge, edge}, format, 0, 0} {}
};

template <class Type, int Shape = cudaSurfaceType1D>
struct __attribute__((device_builtin_surface_type)) surface : surfaceReference {
    CUSIM_REPLACED_BY("cudaCreateSurfaceObject")

    __host__ surface(cudaChannelFormatDesc format = cudaCreateChannelDesc<Type>())
        : surfaceReference{format} {}
};

/* On the device, clang makes a reference a 64-bit handle. */
template <class Reference> CUSIM_DEVICE unsigned long long object_of(const Reference &reference) {
    return *reinterpret_cast<const unsigned long long *>(&reference);
}

template <class Type, cudaTextureReadMode> struct fetched { typedef Type type; };

template <class Type> struct fetched<Type, cudaReadModeNormalizedFloat> {
    typedef typename texel<Type>::floats type;
};

} // namespace __cusim

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *memory, const cudaChannelFormatDesc &format,
                                   size_t bytes = ~0U) {
    return cudaBindTexture(offset, &reference, memory, &format, bytes);
}

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *memory, size_t bytes = ~0U) {
    return cudaBindTexture(offset, &reference, memory, &reference.channelDesc, bytes);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *memory, const cudaChannelFormatDesc &format,
                                     size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *memory, size_t width, size_t height,
                                     size_t pitch) {
    return cudaBindTexture2D(offset, reference, memory, reference.channelDesc, width, height,
                             pitch);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindTextureToArray(&reference, array, &format);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array) {
    return cudaBindTextureToArray(&reference, array, 0);
}

inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
    return cudaUnbindTexture(&reference);
}

inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindSurfaceToArray(&reference, array, &format);
}

inline cudaError_t cudaBindSurfaceToArray(const surfaceReference &reference,
                                          cudaArray_const_t array) {
    return cudaBindSurfaceToArray(&reference, array, 0);
}

#define CUSIM_FETCH(name)                                                                          \
    template <class Type, int Shape, cudaTextureReadMode Mode, class... Coordinates>               \
    CUSIM_DEVICE typename __cusim::fetched<Type, Mode>::type name(                                 \
        __cusim::texture<Type, Shape, Mode> reference, Coordinates... at) {                        \
        typedef typename __cusim::fetched<Type, Mode>::type Result;                                \
        return name<Result>(__cusim::object_of(reference), at...);                                 \
    }
CUSIM_FETCH(tex1Dfetch)
CUSIM_FETCH(tex1D)
CUSIM_FETCH(tex2D)
CUSIM_FETCH(tex3D)
CUSIM_FETCH(tex1DLayered)
CUSIM_FETCH(tex2DLayered)
CUSIM_FETCH(texCubemap)
CUSIM_FETCH(texCubemapLayered)
#undef CUSIM_FETCH

#define CUSIM_REFERENCE __cusim::surface<void, Shape> reference, Coordinates... at
#define CUSIM_SURFACE(name)                                                                        \
    template <class Type, int Shape, class... Coordinates>                                         \
    CUSIM_DEVICE Type name##read(CUSIM_REFERENCE) {                                                \
        return name##read<Type>(__cusim::object_of(reference), at...);                             \
    }                                                                                              \
    template <class Type, int Shape, class... Coordinates>                                         \
    CUSIM_DEVICE void name##read(Type *result, CUSIM_REFERENCE) {                                  \
        name##read(result, __cusim::object_of(reference), at...);                                  \
    }                                                                                              \
    template <class Type, int Shape, class... Coordinates>                                         \
    CUSIM_DEVICE void name##write(Type value, CUSIM_REFERENCE) {                                   \
        name##write(value, __cusim::object_of(reference), at...);                                  \
    }
CUSIM_SURFACE(surf1D)
CUSIM_SURFACE(surf2D)
CUSIM_SURFACE(surf3D)
CUSIM_SURFACE(surf1DLayered)
CUSIM_SURFACE(surf2DLayered)
#undef CUSIM_SURFACE
#undef CUSIM_REFERENCE

#endif
#endif
