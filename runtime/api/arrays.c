/* Arrays, and copies of one or two dimensions to and from them. */
#include "runtime/textures/arrays.h"
#include "runtime/api/api.h"
#include "runtime/graphs/capture.h"
#include "runtime/memory/transfers.h"

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                            cudaChannelFormatKind kind) {
    return (cudaChannelFormatDesc){x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags) {
    API_CALL;
    TRY(capture_refuse_unsafe(context));
    NEED(array);
    KNOWN_FLAGS(flags, cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                           cudaArrayTextureGather);
    return array_create(context, array, format, extent, flags);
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
    TRY(array_check(context, array));
    return cudaFree((void *)(uintptr_t)array->layout.allocation->address);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array) {
    API_CALL;
    TRY(array_check(context, array));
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
    TRY(array_check(context, array));
    *format = array->format;
    return cudaSuccess;
}

/* One end of a copy: a place in an array, or else memory with a pitch. */
typedef struct ArrayEnd {
    cudaArray_const_t array;
    size_t x, y;
    const void *memory;
    size_t pitch;
    bool in_memory;
} ArrayEnd;

/* A run goes on from row to row, which here is simply on through the memory. */
static cudaError_t locate_end(Context *context, ArrayEnd end, Box box, bool run, Pitched *place) {
    if (end.in_memory) {
        *place = (Pitched){(uintptr_t)end.memory, end.pitch, end.pitch * box.rows};
        return cudaSuccess;
    }
    TRY(array_locate(context, end.array, (struct cudaPos){end.x, end.y, 0},
                     run ? (Box){0, 1, 1} : box, place));
    if (run) {
        size_t room = place->slice_pitch - end.y * place->pitch - end.x;
        VALID(box.width <= room, "it copies %zu bytes, and the array has room for %zu", box.width,
              room);
        place->pitch = place->slice_pitch = box.width;
    }
    return cudaSuccess;
}

/* Without a stream, the copy is synchronous. */
static cudaError_t copy(Context *context, ArrayEnd to, ArrayEnd from, Box box, bool run,
                        enum cudaMemcpyKind kind, const cudaStream_t *stream) {
    Pitched target, source;
    Work work;
    if (box_is_empty(box))
        return cudaSuccess;
    REQUIRE(array_suits_direction(to.array, from.array, kind), cudaErrorInvalidMemcpyDirection,
            "an array is on the device");
    TRY(locate_end(context, to, box, run, &target));
    TRY(locate_end(context, from, box, run, &source));
    TRY(work_copy(context, &work, target, source, box, kind));
    return submit_copy(context, stream ? *stream : NULL, &work, stream != NULL);
}

#define LIST(...) __VA_ARGS__
#define IN_ARRAY(handle)                                                                           \
    { .array = (handle), .x = x, .y = y }
#define IN_MEMORY(pointer, bytes)                                                                  \
    { .memory = (pointer), .pitch = (bytes), .in_memory = true }
#define COPIES(name, parameters, to_end, from_end, width, height, run)                             \
    cudaError_t name(LIST parameters, enum cudaMemcpyKind kind) {                                  \
        API_QUERY;                                                                                 \
        return copy(context, (ArrayEnd)to_end, (ArrayEnd)from_end, (Box){width, height, 1}, run,   \
                    kind, NULL);                                                                   \
    }                                                                                              \
    cudaError_t name##Async(LIST parameters, enum cudaMemcpyKind kind, cudaStream_t stream) {      \
        API_QUERY;                                                                                 \
        return copy(context, (ArrayEnd)to_end, (ArrayEnd)from_end, (Box){width, height, 1}, run,   \
                    kind, &stream);                                                                \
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
    return copy(context, (ArrayEnd){.array = to, .x = to_x, .y = to_y},
                (ArrayEnd){.array = from, .x = from_x, .y = from_y}, (Box){width, height, 1}, false,
                kind, NULL);
}
