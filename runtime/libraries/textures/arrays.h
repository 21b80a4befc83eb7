/* CUDA arrays. Here they are plain device memory, row after row. All of this needs the lock. */
#ifndef RUNTIME_LIBRARIES_TEXTURES_ARRAYS_H
#define RUNTIME_LIBRARIES_TEXTURES_ARRAYS_H

#include "runtime/queue/work.h"
#include "sim/texture/texture.h"

/* Sets the texture's kind, channels and channel_bytes. */
cudaError_t texture_of_format(const cudaChannelFormatDesc *format, Texture *texture);

/* Sets all but how it is sampled. */
cudaError_t texture_of_array(cudaArray_const_t array, Texture *texture);

/* The bytes of a texel, which is the unit of positions and widths in a copy of the array. */
cudaError_t array_texel_bytes(cudaArray_const_t array, size_t *bytes);

/* Where a box lies in the array. Here `at.x` counts bytes. */
cudaError_t array_locate(cudaArray_const_t array, struct cudaPos at, Box box, Pitched *place);

/* False for a direction that would put either array on the host. Each may be null. */
bool array_suits_direction(cudaArray_const_t to, cudaArray_const_t from, enum cudaMemcpyKind kind);

/* Before a launch: gives bound texture references the settings that they have now. */
cudaError_t references_refresh(void);

#endif
