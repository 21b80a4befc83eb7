/* cudaMemcpy and cudaMemset in all their forms, each as a box of bytes. */
#include "runtime/kernels/modules.h"
#include "runtime/libraries/graphs/capture.h"
#include "runtime/libraries/textures/arrays.h"
#include "runtime/memory/transfers.h"

/* How the program asked: in which stream, and whether through a function named ...Async. */
typedef struct Manner {
    cudaStream_t stream;
    bool asynchronous;
} Manner;

#define BLOCKING ((Manner){0})
#define IN_STREAM ((Manner){stream, true})

static cudaError_t copy_box(Pitched to, Pitched from, Box box, enum cudaMemcpyKind kind,
                            Manner manner) {
    Work work;
    TRY(work_copy(&work, to, from, box, kind));
    return submit_copy(manner.stream, &work, manner.asynchronous);
}

static cudaError_t copy_bytes(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                              Manner manner) {
    return copy_box(flat(to), flat(from), (Box){size, 1, 1}, kind, manner);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    API_CALL;
    return copy_bytes(to, from, size, kind, BLOCKING);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    API_CALL;
    return copy_bytes(to, from, size, kind, IN_STREAM);
}

static cudaError_t copy_to_peer(void *to, int to_device, const void *from, int from_device,
                                size_t size, Manner manner) {
    if (size == 0)
        return cudaSuccess;
    KNOWN_DEVICE(to_device ? to_device : from_device);
    Stream *stream = NULL;
    TRY(stream_find(manner.stream, &stream));
    TRY(capture_refuse_in(stream));
    return copy_bytes(to, from, size, cudaMemcpyDeviceToDevice, manner);
}

cudaError_t cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t size) {
    API_CALL;
    return copy_to_peer(to, toDevice, from, fromDevice, size, BLOCKING);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice,
                                size_t size, cudaStream_t stream) {
    API_CALL;
    return copy_to_peer(to, toDevice, from, fromDevice, size, IN_STREAM);
}

/* Two and three dimensions. */

static Pitched rows_at(const void *pointer, size_t pitch) {
    return (Pitched){.address = (uintptr_t)pointer, .pitch = pitch};
}

static Pitched slices_at(struct cudaPitchedPtr pointer, struct cudaPos position) {
    size_t slice = pointer.pitch * pointer.ysize;
    size_t offset = position.x + position.y * pointer.pitch + position.z * slice;
    return (Pitched){pointer.ptr ? (uintptr_t)pointer.ptr + offset : 0, pointer.pitch, slice};
}

static Box box_of(struct cudaExtent extent) {
    return (Box){extent.width, extent.height, extent.depth};
}

cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                         size_t height, enum cudaMemcpyKind kind) {
    API_CALL;
    return copy_box(rows_at(to, toPitch), rows_at(from, fromPitch), (Box){width, height, 1}, kind,
                    BLOCKING);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
    API_CALL;
    return copy_box(rows_at(to, toPitch), rows_at(from, fromPitch), (Box){width, height, 1}, kind,
                    IN_STREAM);
}

/* A pitch or a ysize of 0 sets no bound on a box that has no need of it. */
static cudaError_t locate_in_memory(struct cudaPitchedPtr pointer, struct cudaPos at, Box box,
                                    size_t texel, Pitched *side) {
    REQUIRE(!box_has_rows(box) || box.width / texel <= pointer.pitch, cudaErrorInvalidPitchValue,
            "rows of %zu bytes are wider than the pitch of %zu", box.width, pointer.pitch);
    REQUIRE(box.slices == 1 || box.rows <= pointer.ysize, cudaErrorInvalidPitchValue,
            "%zu rows are more than the ysize of %zu", box.rows, pointer.ysize);
    VALID(!pointer.pitch || fits(at.x, box.width, pointer.pitch),
          "%zu bytes from byte %zu on overrun the pitch of %zu", box.width, at.x, pointer.pitch);
    VALID(!pointer.ysize || fits(at.y, box.rows, pointer.ysize),
          "%zu rows from row %zu on overrun the ysize of %zu", box.rows, at.y, pointer.ysize);
    *side = slices_at(pointer, at);
    return cudaSuccess;
}

static cudaError_t side_of(cudaArray_const_t array, struct cudaPitchedPtr pointer,
                           struct cudaPos at, Box box, size_t texel, Pitched *side) {
    VALID(!array != !pointer.ptr, "each side of the copy needs either an array or a pointer");
    at.x *= texel;
    if (!array)
        return locate_in_memory(pointer, at, box, texel, side);
    size_t own = 0;
    TRY(array_texel_bytes(array, &own));
    VALID(own == texel, "the arrays have texels of different sizes");
    return array_locate(array, at, box, side);
}

/* Where an array takes part, x and the width count its texels on both sides. */
cudaError_t work_copy_3d(Work *work, const struct cudaMemcpy3DParms *copy) {
    NEED(copy);
    Box box = box_of(copy->extent);
    Pitched to = {0}, from = {0};
    if (box_is_empty(box))
        return work_copy(work, to, from, box, copy->kind);
    size_t texel = 1;
    if (copy->dstArray || copy->srcArray)
        TRY(array_texel_bytes(copy->dstArray ? copy->dstArray : copy->srcArray, &texel));
    box.width *= texel;
    VALID(array_suits_direction(copy->dstArray, copy->srcArray, copy->kind),
          "an array is on the device");
    TRY(side_of(copy->dstArray, copy->dstPtr, copy->dstPos, box, texel, &to));
    TRY(side_of(copy->srcArray, copy->srcPtr, copy->srcPos, box, texel, &from));
    return work_copy(work, to, from, box, copy->kind);
}

static cudaError_t copy_volume(const struct cudaMemcpy3DParms *copy, Manner manner) {
    Work work;
    TRY(work_copy_3d(&work, copy));
    return submit_copy(manner.stream, &work, manner.asynchronous);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    API_CALL;
    return copy_volume(copy, BLOCKING);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream) {
    API_CALL;
    return copy_volume(copy, IN_STREAM);
}

/* Variables. */

static cudaError_t symbol_bytes(const void *symbol, size_t offset, size_t size, void **address) {
    Allocation *variable = NULL;
    TRY(symbol_find(symbol, &variable));
    VALID(offset <= variable->size && size <= variable->size - offset,
          "it needs %zu bytes from byte %zu on, but there are only %s", size, offset,
          describe_allocation(variable).text);
    *address = (void *)(uintptr_t)(variable->address + offset);
    return cudaSuccess;
}

static cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                                  enum cudaMemcpyKind kind, Manner manner) {
    if (size == 0)
        return cudaSuccess;
    void *to = NULL;
    TRY(symbol_bytes(symbol, offset, size, &to));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost,
            cudaErrorInvalidMemcpyDirection, "a copy to a variable goes to the device");
    return copy_bytes(to, from, size, kind, manner);
}

static cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, Manner manner) {
    if (size == 0)
        return cudaSuccess;
    void *from = NULL;
    TRY(symbol_bytes(symbol, offset, size, &from));
    REQUIRE(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice,
            cudaErrorInvalidMemcpyDirection, "a copy from a variable comes from the device");
    return copy_bytes(to, from, size, kind, manner);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind) {
    API_CALL;
    return copy_to_symbol(symbol, from, size, offset, kind, BLOCKING);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL;
    return copy_to_symbol(symbol, from, size, offset, kind, IN_STREAM);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 enum cudaMemcpyKind kind) {
    API_CALL;
    return copy_from_symbol(to, symbol, size, offset, kind, BLOCKING);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream) {
    API_CALL;
    return copy_from_symbol(to, symbol, size, offset, kind, IN_STREAM);
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    API_CALL;
    NEED(pointer);
    return symbol_bytes(symbol, 0, 0, pointer);
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    API_CALL;
    NEED(size);
    Allocation *variable = NULL;
    TRY(symbol_find(symbol, &variable));
    *size = variable->size;
    return cudaSuccess;
}

/* Fills. */

static cudaError_t fill_box(Pitched to, int value, Box box, Manner manner) {
    Work work;
    TRY(work_fill(&work, to, box, (uint8_t)value, 1));
    return submit_fill(manner.stream, &work, manner.asynchronous);
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
    API_CALL;
    return fill_box(flat(to), value, (Box){size, 1, 1}, BLOCKING);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    API_CALL;
    return fill_box(flat(to), value, (Box){size, 1, 1}, IN_STREAM);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    API_CALL;
    return fill_box(rows_at(to, pitch), value, (Box){width, height, 1}, BLOCKING);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
    API_CALL;
    return fill_box(rows_at(to, pitch), value, (Box){width, height, 1}, IN_STREAM);
}

static cudaError_t fill_volume(struct cudaPitchedPtr to, int value, Box box, Manner manner) {
    VALID(box_is_empty(box) || box.rows <= to.ysize, "%zu rows are more than the ysize of %zu",
          box.rows, to.ysize);
    return fill_box(slices_at(to, (struct cudaPos){0}), value, box, manner);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value, struct cudaExtent extent) {
    API_CALL;
    return fill_volume(to, value, box_of(extent), BLOCKING);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value, struct cudaExtent extent,
                              cudaStream_t stream) {
    API_CALL;
    return fill_volume(to, value, box_of(extent), IN_STREAM);
}
