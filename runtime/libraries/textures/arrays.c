#include "runtime/libraries/textures/arrays.h"

#include "runtime/libraries/graphs/capture.h"
#include "runtime/memory/allocations.h"

#include <uthash.h>

struct cudaArray {
    const struct cudaArray *handle;
    Texture layout;
    cudaChannelFormatDesc format;
    struct cudaExtent extent;
    unsigned flags;
    UT_hash_handle hh;
};

/* Freed ones stay, so that a stale handle is recognised. */
static cudaArray *arrays;

/* The largest size along each axis, by TextureGeometry. */
static const uint32_t largest[][TEXTURE_AXES] = {
    [TEXTURE_1D] = {131072, 1, 1},
    [TEXTURE_2D] = {131072, 65536, 1},
    [TEXTURE_3D] = {16384, 16384, 16384},
    [TEXTURE_LAYERED_1D] = {32768, 1, 2048},
    [TEXTURE_LAYERED_2D] = {32768, 32768, 2048},
    [TEXTURE_CUBE] = {32768, 32768, CUBE_FACES},
    [TEXTURE_LAYERED_CUBE] = {32768, 32768, 2046},
};

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t texture_of_format(const cudaChannelFormatDesc *format, Texture *texture) {
    static const TexelKind kinds[] = {TEXEL_SIGNED, TEXEL_UNSIGNED, TEXEL_FLOAT};
    NEED(format);
    int bits = format->x;
    unsigned channels = format->z ? 4 : format->y ? 2 : 1;
    REQUIRE(
        format->y == (channels > 1 ? bits : 0) && format->z == (channels > 2 ? bits : 0) &&
            format->w == format->z && format->f < COUNT_OF(kinds) &&
            (bits == 32 || bits == 16 || (bits == 8 && format->f != cudaChannelFormatKindFloat)),
        cudaErrorInvalidChannelDescriptor,
        "a texel must have 1, 2 or 4 equal channels of char, short, int, half or float");
    texture->kind = kinds[format->f];
    texture->channels = channels;
    texture->channel_bytes = (unsigned)bits / 8;
    return cudaSuccess;
}

static cudaError_t check_array(cudaArray_const_t handle) {
    cudaArray *array = NULL;
    HASH_FIND_PTR(arrays, &handle, array);
    REQUIRE(array, cudaErrorInvalidResourceHandle, "the array was never allocated");
    if (array->layout.allocation->freed)
        return refuse_about(array->layout.allocation, cudaErrorInvalidResourceHandle,
                            "the array has been freed");
    return cudaSuccess;
}

static TextureGeometry geometry_of(struct cudaExtent extent, unsigned flags) {
    if (flags & cudaArrayCubemap)
        return flags & cudaArrayLayered ? TEXTURE_LAYERED_CUBE : TEXTURE_CUBE;
    if (flags & cudaArrayLayered)
        return extent.height ? TEXTURE_LAYERED_2D : TEXTURE_LAYERED_1D;
    return extent.depth ? TEXTURE_3D : extent.height ? TEXTURE_2D : TEXTURE_1D;
}

static const uint32_t *limits_for(TextureGeometry geometry, struct cudaExtent extent,
                                  unsigned flags) {
    static const uint32_t gathered[] = {32768, 32768, 1}, line_of_surface[] = {32768, 1, 1};
    static const uint32_t deep[] = {8192, 8192, 32768};
    if (flags & cudaArrayTextureGather)
        return gathered;
    if (flags & cudaArraySurfaceLoadStore)
        return geometry == TEXTURE_1D ? line_of_surface : largest[geometry];
    return geometry == TEXTURE_3D && extent.depth > largest[geometry][2] ? deep : largest[geometry];
}

static cudaError_t lay_out(struct cudaExtent extent, unsigned flags, Texture *layout) {
    layout->geometry = geometry_of(extent, flags);
    VALID(!(flags & cudaArrayTextureGather) || layout->geometry == TEXTURE_2D,
          "only a plain array of two dimensions can be gathered from");
    const size_t sizes[] = {extent.width, extent.height, extent.depth};
    const uint32_t *limits = limits_for(layout->geometry, extent, flags);
    for (size_t axis = 0; axis < TEXTURE_AXES; axis++) {
        uint32_t most = limits[axis];
        VALID(sizes[axis] <= most && (sizes[axis] || most == 1),
              "the array's %s is %zu, and must be from 1 to %u",
              ((const char *[]){"width", "height", "depth"})[axis], sizes[axis], most);
        layout->size[axis] = sizes[axis] ? (uint32_t)sizes[axis] : 1;
    }
    VALID(!(flags & cudaArrayCubemap) ||
              (extent.width == extent.height && extent.depth % CUBE_FACES == 0),
          "a cube has six square faces");
    layout->pitch = extent.width * texel_bytes(layout);
    return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
    API_CALL;
    TRY(capture_refuse_unsafe());
    NEED(array);
    KNOWN_FLAGS(flags, cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                           cudaArrayTextureGather);
    Texture layout = {0};
    TRY(texture_of_format(format, &layout));
    TRY(lay_out(extent, flags, &layout));
    TRY(allocation_create(MEMORY_GLOBAL, layout.pitch * layout.size[1] * layout.size[2],
                          &layout.allocation));
    cudaArray *made = allocate(1, sizeof *made);
    *made = (cudaArray){
        .handle = made, .layout = layout, .format = *format, .extent = extent, .flags = flags};
    HASH_ADD_PTR(arrays, handle, made);
    *array = made;
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
    API_CALL;
    KNOWN_FLAGS(flags, cudaArraySurfaceLoadStore | cudaArrayTextureGather);
    return cudaMalloc3DArray(array, format, (struct cudaExtent){width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    API_CALL;
    if (!array)
        return cudaSuccess;
    TRY(check_array(array));
    return cudaFree((void *)(uintptr_t)array->layout.allocation->address);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
    API_CALL;
    TRY(check_array(array));
    if (format)
        *format = array->format;
    if (extent)
        *extent = array->extent;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array) {
    API_CALL;
    NEED(format);
    TRY(check_array(array));
    *format = array->format;
    return cudaSuccess;
}

cudaError_t texture_of_array(cudaArray_const_t array, Texture *texture) {
    TRY(check_array(array));
    *texture = array->layout;
    return cudaSuccess;
}

/* Copies. */

cudaError_t array_texel_bytes(cudaArray_const_t array, size_t *bytes) {
    TRY(check_array(array));
    *bytes = texel_bytes(&array->layout);
    return cudaSuccess;
}

cudaError_t array_locate(cudaArray_const_t array, struct cudaPos at, Box box, Pitched *place) {
    TRY(check_array(array));
    const Texture *layout = &array->layout;
    VALID(fits(at.x, box.width, layout->pitch),
          "it copies bytes %zu to %zu of a row, and the array's rows have %zu", at.x,
          at.x + box.width, (size_t)layout->pitch);
    VALID(fits(at.y, box.rows, layout->size[1]) && fits(at.z, box.slices, layout->size[2]),
          "it copies past the array's %u rows or %u slices", layout->size[1], layout->size[2]);
    size_t slice = layout->pitch * layout->size[1];
    *place = (Pitched){layout->allocation->address + at.z * slice + at.y * layout->pitch + at.x,
                       layout->pitch, slice};
    return cudaSuccess;
}

bool array_suits_direction(cudaArray_const_t to, cudaArray_const_t from, enum cudaMemcpyKind kind) {
    bool both_on_host = kind == cudaMemcpyHostToHost;
    return !(to && (both_on_host || kind == cudaMemcpyDeviceToHost)) &&
           !(from && (both_on_host || kind == cudaMemcpyHostToDevice));
}

/* One end of a copy: a place in an array, or else memory with a pitch. */
typedef struct End {
    cudaArray_const_t array;
    size_t x, y;
    const void *memory;
    size_t pitch;
    bool in_memory;
} End;

/* A run goes on from row to row, which here is simply on through the memory. */
static cudaError_t locate_end(End end, Box box, bool run, Pitched *place) {
    if (end.in_memory) {
        *place = (Pitched){(uintptr_t)end.memory, end.pitch, end.pitch * box.rows};
        return cudaSuccess;
    }
    TRY(array_locate(end.array, (struct cudaPos){end.x, end.y, 0}, run ? (Box){0, 1, 1} : box,
                     place));
    if (run) {
        size_t room = place->slice_pitch - end.y * place->pitch - end.x;
        VALID(box.width <= room, "it copies %zu bytes, and the array has room for %zu", box.width,
              room);
        place->pitch = place->slice_pitch = box.width;
    }
    return cudaSuccess;
}

/* Without a stream, the copy is synchronous. */
static cudaError_t copy(End to, End from, Box box, bool run, enum cudaMemcpyKind kind,
                        const cudaStream_t *stream) {
    Pitched target, source;
    Work work;
    TRY(api_status());
    if (box_is_empty(box))
        return cudaSuccess;
    REQUIRE(array_suits_direction(to.array, from.array, kind), cudaErrorInvalidMemcpyDirection,
            "an array is on the device");
    TRY(locate_end(to, box, run, &target));
    TRY(locate_end(from, box, run, &source));
    TRY(work_copy(&work, target, source, box, kind));
    return submit_copy(stream ? *stream : NULL, &work, stream != NULL);
}

#define LIST(...) __VA_ARGS__
#define IN_ARRAY(handle)                                                                           \
    { .array = (handle), .x = x, .y = y }
#define IN_MEMORY(pointer, bytes)                                                                  \
    { .memory = (pointer), .pitch = (bytes), .in_memory = true }
#define COPIES(name, parameters, to_end, from_end, width, height, run)                             \
    cudaError_t name(LIST parameters, enum cudaMemcpyKind kind) {                                  \
        API_QUERY;                                                                                 \
        return copy((End)to_end, (End)from_end, (Box){width, height, 1}, run, kind, NULL);         \
    }                                                                                              \
    cudaError_t name##Async(LIST parameters, enum cudaMemcpyKind kind, cudaStream_t stream) {      \
        API_QUERY;                                                                                 \
        return copy((End)to_end, (End)from_end, (Box){width, height, 1}, run, kind, &stream);      \
    }
COPIES(cudaMemcpy2DToArray,
       (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
        size_t height),
       IN_ARRAY(to), IN_MEMORY(from, pitch), width, height, false)
COPIES(cudaMemcpy2DFromArray,
       (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
        size_t height),
       IN_MEMORY(to, pitch), IN_ARRAY(from), width, height, false)
COPIES(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes),
       IN_ARRAY(to), IN_MEMORY(from, bytes), bytes, 1, true)
COPIES(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes),
       IN_MEMORY(to, bytes), IN_ARRAY(from), bytes, 1, true)

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, enum cudaMemcpyKind kind) {
    API_QUERY;
    return copy((End){.array = to, .x = to_x, .y = to_y},
                (End){.array = from, .x = from_x, .y = from_y}, (Box){width, height, 1}, false,
                kind, NULL);
}
