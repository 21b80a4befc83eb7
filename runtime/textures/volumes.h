/* Boxes of three dimensions as CUDA describes them, in pitched memory or in an array. */
#ifndef RUNTIME_TEXTURES_VOLUMES_H
#define RUNTIME_TEXTURES_VOLUMES_H

#include "runtime/queue/work.h"

Pitched slices_at(struct cudaPitchedPtr pointer, struct cudaPos position);
Box box_of(struct cudaExtent extent);

cudaError_t work_copy_3d(Context *context, Work *work, const struct cudaMemcpy3DParms *copy);

#endif
