/* Texture and surface objects, and references. */
#include "runtime/api/api.h"
#include "runtime/process/ending.h"
#include "runtime/textures/objects.h"
#include "runtime/textures/references.h"

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *description,
                                    const cudaResourceViewDesc *view) {
    API_CALL;
    REQUIRE(description, cudaErrorInvalidResourceHandle, "the argument `description` is null");
    if (view)
        cannot_run("resource views are not supported; pass null");
    return sampler_create(context, texture, resource, description);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
    API_CALL;
    return sampler_create(context, surface, resource, NULL);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    API_CALL;
    return sampler_destroy(context, texture, false);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    API_CALL;
    return sampler_destroy(context, surface, true);
}

#define GIVE(result, handle, surface, member)                                                      \
    API_CALL;                                                                                      \
    NEED(result);                                                                                  \
    SamplerObject *object = NULL;                                                                  \
    TRY(sampler_find(context, handle, surface, &object));                                          \
    *(result) = object->member;                                                                    \
    return cudaSuccess

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaTextureObject_t texture) {
    GIVE(resource, texture, false, resource);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *description,
                                            cudaTextureObject_t texture) {
    GIVE(description, texture, false, sampling);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaSurfaceObject_t surface) {
    GIVE(resource, surface, true, resource);
}

/* Moves the pointer back to an aligned start. The program must then add the offset in its fetches.
 */
static cudaError_t align(Context *context, const void **memory, size_t *offset) {
    const Allocation *allocation = memory_find(context->memory, (uintptr_t)*memory);
    size_t excess = allocation ? ((uintptr_t)*memory - allocation->address) % TEXTURE_ALIGNMENT : 0;
    VALID(offset || !excess, "the memory is not aligned to %d bytes, so `offset` must not be null",
          TEXTURE_ALIGNMENT);
    if (offset)
        *offset = excess;
    *memory = (const char *)*memory - excess;
    return cudaSuccess;
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t bytes) {
    API_CALL;
    NEED(format);
    TRY(align(context, &memory, offset));
    const Allocation *allocation = memory_find(context->memory, (uintptr_t)memory);
    if (allocation && bytes > allocation->size) /* old programs pass the largest size */
        bytes = allocation->size;
    return reference_bind(context, reference,
                          &(cudaResourceDesc){.resType = cudaResourceTypeLinear,
                                              .res.linear = {(void *)memory, *format,
                                                             bytes + (offset ? *offset : 0)}});
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch) {
    API_CALL;
    NEED(format);
    if (offset)
        *offset = 0;
    return reference_bind(
        context, reference,
        &(cudaResourceDesc){.resType = cudaResourceTypePitch2D,
                            .res.pitch2D = {(void *)memory, *format, width, height, pitch}});
}

/* The array has its own format. */
static cudaError_t bind_array(Context *context, const void *reference, cudaArray_const_t array) {
    return reference_bind(context, reference,
                          &(cudaResourceDesc){.res.array.array = (cudaArray_t)array});
}

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    API_CALL;
    return bind_array(context, reference, array);
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    API_CALL;
    return bind_array(context, reference, array);
}

cudaError_t cudaUnbindTexture(const textureReference *reference) {
    API_CALL;
    return reference_bind(context, reference, NULL);
}
