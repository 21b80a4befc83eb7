/* Texture and surface objects, and the references that came before them. */
#include "runtime/kernels/modules.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/libraries/textures/arrays.h"
#include "runtime/queue/queue.h"

enum {
    TEXTURE_ALIGNMENT = 512,
    PITCH_ALIGNMENT = 32,
    MAX_PITCH = 2097120,
    MAX_LINEAR_TEXELS = 1 << 28
};

/* As the program described it. */
typedef struct Object {
    uint64_t handle;
    bool surface;
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
    UT_hash_handle hh;
} Object;

static Object *objects;

/* Sets the allocation and the offset, and says how many bytes lie from there on. */
static cudaError_t find_memory(const void *pointer, Texture *texture, size_t *room) {
    Allocation *allocation = memory_find(runtime.memory, (uintptr_t)pointer);
    VALID(allocation, "the texture's memory is not the device's");
    if (allocation->freed)
        return refuse_about(allocation, cudaErrorInvalidValue,
                            "the texture's memory has been freed");
    texture->allocation = allocation;
    texture->offset = (uintptr_t)pointer - allocation->address;
    VALID(texture->offset % TEXTURE_ALIGNMENT == 0,
          "a texture must start at a multiple of %d bytes", TEXTURE_ALIGNMENT);
    *room = allocation->size - texture->offset;
    return cudaSuccess;
}

/* A size past the end of the memory is cut to it. An empty texture has the first texel. */
static cudaError_t texture_of_line(const cudaResourceDesc *resource, Texture *texture) {
    size_t room = 0, bytes = resource->res.linear.sizeInBytes;
    TRY(texture_of_format(&resource->res.linear.desc, texture));
    TRY(find_memory(resource->res.linear.devPtr, texture, &room));
    size_t texels = bytes / texel_bytes(texture), most = room / texel_bytes(texture);
    VALID(texels <= MAX_LINEAR_TEXELS, "the texture has %zu texels, and may have %d", texels,
          MAX_LINEAR_TEXELS);
    VALID(most, "the texture's memory is smaller than a texel");
    texels = texels > most ? most : texels ? texels : 1;
    texture->geometry = TEXTURE_1D;
    texture->size[0] = (uint32_t)texels;
    texture->size[1] = texture->size[2] = 1;
    return cudaSuccess;
}

static cudaError_t texture_of_rows(const cudaResourceDesc *resource, Texture *texture) {
    size_t room = 0, width = resource->res.pitch2D.width, height = resource->res.pitch2D.height;
    size_t pitch = resource->res.pitch2D.pitchInBytes;
    TRY(texture_of_format(&resource->res.pitch2D.desc, texture));
    TRY(find_memory(resource->res.pitch2D.devPtr, texture, &room));
    VALID(pitch % PITCH_ALIGNMENT == 0,
          "the pitch must be a multiple of %d bytes; use cudaMallocPitch", PITCH_ALIGNMENT);
    VALID(pitch <= MAX_PITCH, "the pitch may be at most %d bytes", MAX_PITCH);
    VALID(width && height && width <= pitch / texel_bytes(texture) &&
              (width | height) <= UINT32_MAX,
          "%zu by %zu texels do not fit a pitch of %zu bytes", width, height, pitch);
    size_t row = width * texel_bytes(texture);
    if (row > room || height - 1 > (room - row) / pitch)
        return refuse_about(texture->allocation, cudaErrorInvalidValue,
                            "the texture is larger than its memory");
    texture->geometry = TEXTURE_2D;
    texture->pitch = pitch;
    texture->size[0] = (uint32_t)width;
    texture->size[1] = (uint32_t)height;
    texture->size[2] = 1;
    return cudaSuccess;
}

static cudaError_t texture_of_resource(const cudaResourceDesc *resource, Texture *texture) {
    switch (resource->resType) {
    case cudaResourceTypeArray:
        return texture_of_array(resource->res.array.array, texture);
    case cudaResourceTypeLinear:
        return texture_of_line(resource, texture);
    case cudaResourceTypePitch2D:
        return texture_of_rows(resource, texture);
    default:
        return refuse(cudaErrorInvalidValue,
                      "the resource is no array, and no linear or pitched memory");
    }
}

static cudaError_t set_sampling(Texture *texture, const cudaTextureDesc *sampling, bool linear) {
    static const TextureEdge edges[] = {EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER};
    bool integers = texture->kind != TEXEL_FLOAT;
    texture->unit_values = sampling->readMode == cudaReadModeNormalizedFloat;
    bool filtered = sampling->filterMode == cudaFilterModeLinear;
    texture->filtered = filtered && !linear;
    texture->unit_coordinates = sampling->normalizedCoords;
    texture->srgb = sampling->sRGB;
    VALID(sampling->filterMode <= cudaFilterModeLinear &&
              sampling->mipmapFilterMode <= cudaFilterModeLinear,
          "there is no such filter mode; set the description to zero before filling it in");
    REQUIRE(!texture->unit_values || (integers && texture->channel_bytes < 4),
            cudaErrorInvalidNormSetting,
            "cudaReadModeNormalizedFloat is for integers of 8 or 16 bits");
    REQUIRE(!filtered || !integers || texture->unit_values, cudaErrorInvalidFilterSetting,
            "only floats can be filtered; read integers with cudaReadModeNormalizedFloat");
    if (sampling->seamlessCubemap && texture->filtered && texture->geometry >= TEXTURE_CUBE)
        cannot_run("filtering across the edges of a cube (seamlessCubemap) is not supported");
    for (size_t axis = 0; axis < TEXTURE_AXES; axis++) {
        cudaTextureAddressMode mode = sampling->addressMode[axis];
        VALID(mode < COUNT_OF(edges) || (axis && texture->size[axis] == 1),
              "there is no address mode %d; set the description to zero before filling it in",
              mode);
        texture->edge[axis] = mode < COUNT_OF(edges) ? edges[mode] : EDGE_CLAMP;
    }
    if (!linear)
        memcpy(texture->border, sampling->borderColor, sizeof texture->border);
    return cudaSuccess;
}

/* Without a way to sample, it is a surface. */
static cudaError_t create(unsigned long long *handle, const cudaResourceDesc *resource,
                          const cudaTextureDesc *sampling) {
    TRY(capture_refuse_unsafe());
    NEED(handle);
    NEED(resource);
    VALID(sampling || resource->resType == cudaResourceTypeArray, "a surface must be an array");
    Texture texture = {0};
    TRY(texture_of_resource(resource, &texture));
    texture.surface = !sampling;
    if (sampling)
        TRY(set_sampling(&texture, sampling, resource->resType == cudaResourceTypeLinear));
    queue_pause();
    Object *object = allocate(1, sizeof *object);
    object->handle = *handle = texture_create(runtime.machine->textures, &texture);
    object->surface = texture.surface;
    object->resource = *resource;
    if (sampling)
        object->sampling = *sampling;
    HASH_ADD(hh, objects, handle, sizeof object->handle, object);
    return cudaSuccess;
}

static cudaError_t find(uint64_t handle, bool surface, Object **object) {
    HASH_FIND(hh, objects, &handle, sizeof handle, *object);
    VALID(*object && (*object)->surface == surface,
          "the %s was never created, or has been destroyed", surface ? "surface" : "texture");
    return cudaSuccess;
}

/*
 * Kernels that are already launched may still use it. The host does not wait for them. CUDA lets
 * an object be destroyed twice.
 */
static cudaError_t destroy(uint64_t handle, bool surface) {
    if (!handle)
        return cudaSuccess;
    TRY(capture_refuse_unsafe());
    queue_run_all();
    queue_pause();
    Object *object = NULL;
    HASH_FIND(hh, objects, &handle, sizeof handle, object);
    if (!object)
        return cudaSuccess;
    TRY(find(handle, surface, &object));
    texture_destroy(runtime.machine->textures, handle);
    HASH_DEL(objects, object);
    free(object);
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *texture, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *description,
                                    const cudaResourceViewDesc *view) {
    API_CALL;
    REQUIRE(description, cudaErrorInvalidResourceHandle, "the argument `description` is null");
    if (view)
        cannot_run("resource views are not supported; pass null");
    return create(texture, resource, description);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *surface,
                                    const cudaResourceDesc *resource) {
    API_CALL;
    return create(surface, resource, NULL);
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    API_CALL;
    return destroy(texture, false);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
    API_CALL;
    return destroy(surface, true);
}

#define GIVE(result, handle, surface, member)                                                      \
    API_CALL;                                                                                      \
    NEED(result);                                                                                  \
    Object *object = NULL;                                                                         \
    TRY(find(handle, surface, &object));                                                           \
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

/* References. Binding one makes an object, for which the address of its PTX variable then stands.
 */

typedef struct Reference {
    const void *variable; /* the host's */
    bool surface, unit_values;
    unsigned long long object; /* 0 while it is not bound */
    cudaResourceDesc resource;
    textureReference settings; /* when it was bound */
} Reference;

static VECTOR(Reference) references;

CUSIM_API void __cudaRegisterTexture(Module *module, const void *variable, const char *unused,
                                     const char *name, int shape, int read_mode) {
    (void)shape;
    API_QUERY;
    __cudaRegisterVar(module, variable, unused, name);
    PUSH(references, (Reference){.variable = variable, .unit_values = read_mode});
}

CUSIM_API void __cudaRegisterSurface(Module *module, const void *variable, const char *unused,
                                     const char *name) {
    API_QUERY;
    __cudaRegisterVar(module, variable, unused, name);
    PUSH(references, (Reference){.variable = variable, .surface = true});
}

static cudaTextureDesc sampling_of(const Reference *reference) {
    const textureReference *settings = &reference->settings;
    cudaTextureDesc sampling = {.filterMode = settings->filterMode,
                                .readMode = reference->unit_values ? cudaReadModeNormalizedFloat
                                                                   : cudaReadModeElementType,
                                .sRGB = settings->sRGB,
                                .normalizedCoords = settings->normalized};
    memcpy(sampling.addressMode, settings->addressMode, sizeof sampling.addressMode);
    return sampling;
}

/* Without a resource, it only unbinds. */
static cudaError_t rebind(const void *variable, const cudaResourceDesc *resource) {
    Reference *reference = NULL;
    EACH(known, references)
        reference = known->variable == variable ? known : reference;
    REQUIRE(reference, cudaErrorInvalidTexture, "the reference is not a variable at file scope");
    Allocation *name = NULL;
    TRY(symbol_find(variable, &name));
    TRY(destroy(reference->object, reference->surface));
    reference->object = 0;
    if (!resource)
        return cudaSuccess;
    reference->resource = *resource;
    if (!reference->surface)
        reference->settings = *(const textureReference *)variable;
    cudaTextureDesc sampling = sampling_of(reference);
    TRY(create(&reference->object, resource, reference->surface ? NULL : &sampling));
    texture_alias(runtime.machine->textures, name->address, reference->object);
    return cudaSuccess;
}

cudaError_t references_refresh(void) {
    EACH(reference, references)
        if (reference->object && !reference->surface &&
            memcmp(&reference->settings, reference->variable, sizeof reference->settings) != 0)
            TRY(rebind(reference->variable, &reference->resource));
    return cudaSuccess;
}

/* Moves the pointer back to an aligned start. The program must then add the offset in its fetches.
 */
static cudaError_t align(const void **memory, size_t *offset) {
    const Allocation *allocation = memory_find(runtime.memory, (uintptr_t)*memory);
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
    TRY(align(&memory, offset));
    const Allocation *allocation = memory_find(runtime.memory, (uintptr_t)memory);
    if (allocation && bytes > allocation->size) /* old programs pass the largest size */
        bytes = allocation->size;
    return rebind(reference, &(cudaResourceDesc){.resType = cudaResourceTypeLinear,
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
    return rebind(reference, &(cudaResourceDesc){
                                 .resType = cudaResourceTypePitch2D,
                                 .res.pitch2D = {(void *)memory, *format, width, height, pitch}});
}

/* The array has its own format. */
static cudaError_t bind_array(const void *reference, cudaArray_const_t array) {
    return rebind(reference, &(cudaResourceDesc){.res.array.array = (cudaArray_t)array});
}

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    API_CALL;
    return bind_array(reference, array);
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format) {
    (void)format;
    API_CALL;
    return bind_array(reference, array);
}

cudaError_t cudaUnbindTexture(const textureReference *reference) {
    API_CALL;
    return rebind(reference, NULL);
}
