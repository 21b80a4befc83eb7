#include "runtime/textures/volumes.h"

#include "runtime/memory/transfers.h"
#include "runtime/textures/arrays.h"

Pitched slices_at(struct cudaPitchedPtr pointer, struct cudaPos position) {
    size_t slice = pointer.pitch * pointer.ysize;
    size_t offset = position.x + position.y * pointer.pitch + position.z * slice;
    return (Pitched){pointer.ptr ? (uintptr_t)pointer.ptr + offset : 0, pointer.pitch, slice};
}

Box box_of(struct cudaExtent extent) {
    return (Box){extent.width, extent.height, extent.depth};
}

/* Where a box can do without a pitch or a ysize, 0 stands for the least that holds it. */
static cudaError_t locate_in_memory(struct cudaPitchedPtr pointer, struct cudaPos at, Box box,
                                    size_t texel, Pitched *side) {
    REQUIRE(!box_has_rows(box) || box.width / texel <= pointer.pitch, cudaErrorInvalidPitchValue,
            "rows of %zu bytes are wider than the pitch of %zu", box.width, pointer.pitch);
    REQUIRE(box.slices == 1 || box.rows <= pointer.ysize, cudaErrorInvalidPitchValue,
            "%zu rows are more than the ysize of %zu", box.rows, pointer.ysize);
    pointer.pitch = pointer.pitch ? pointer.pitch : at.x + box.width;
    pointer.ysize = pointer.ysize ? pointer.ysize : at.y + box.rows;
    VALID(fits(at.x, box.width, pointer.pitch),
          "%zu bytes from byte %zu on overrun the pitch of %zu", box.width, at.x, pointer.pitch);
    VALID(fits(at.y, box.rows, pointer.ysize), "%zu rows from row %zu on overrun the ysize of %zu",
          box.rows, at.y, pointer.ysize);
    *side = slices_at(pointer, at);
    return cudaSuccess;
}

static cudaError_t side_of(Context *context, cudaArray_const_t array, struct cudaPitchedPtr pointer,
                           struct cudaPos at, Box box, size_t texel, Pitched *side) {
    VALID(!array != !pointer.ptr, "each side of the copy needs either an array or a pointer");
    at.x *= texel;
    if (!array)
        return locate_in_memory(pointer, at, box, texel, side);
    size_t own = 0;
    TRY(array_texel_bytes(context, array, &own));
    VALID(own == texel, "the arrays have texels of different sizes");
    return array_locate(context, array, at, box, side);
}

/* Where an array takes part, x and the width count its texels on both sides. */
cudaError_t work_copy_3d(Context *context, Work *work, const struct cudaMemcpy3DParms *copy) {
    NEED(copy);
    Box box = box_of(copy->extent);
    Pitched to = {0}, from = {0};
    if (box_is_empty(box))
        return work_copy(context, work, to, from, box, copy->kind);
    size_t texel = 1;
    if (copy->dstArray || copy->srcArray)
        TRY(array_texel_bytes(context, copy->dstArray ? copy->dstArray : copy->srcArray, &texel));
    box.width *= texel;
    VALID(array_suits_direction(copy->dstArray, copy->srcArray, copy->kind),
          "an array is on the device");
    TRY(side_of(context, copy->dstArray, copy->dstPtr, copy->dstPos, box, texel, &to));
    TRY(side_of(context, copy->srcArray, copy->srcPtr, copy->srcPos, box, texel, &from));
    return work_copy(context, work, to, from, box, copy->kind);
}
