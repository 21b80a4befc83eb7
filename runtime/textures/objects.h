/* Texture and surface objects, here both called samplers. */
#ifndef RUNTIME_TEXTURES_OBJECTS_H
#define RUNTIME_TEXTURES_OBJECTS_H

#include "runtime/context/context.h"
#include <uthash.h>

enum { TEXTURE_ALIGNMENT = 512 };

/* As the program described it. */
typedef struct SamplerObject {
    uint64_t handle;
    bool surface;
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
    UT_hash_handle hh;
} SamplerObject;

void samplers_start(Context *context);
void samplers_end(Context *context);

/* Without a way to sample, it is a surface. */
cudaError_t sampler_create(Context *context, unsigned long long *handle,
                           const cudaResourceDesc *resource, const cudaTextureDesc *sampling);
cudaError_t sampler_find(Context *context, uint64_t handle, bool surface, SamplerObject **object);

/* Lets the kernels run that may still use it, which is no wait of the host's. CUDA allows it twice.
 */
cudaError_t sampler_destroy(Context *context, uint64_t handle, bool surface);

#endif
