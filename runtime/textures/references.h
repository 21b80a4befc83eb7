/*
 * Texture and surface references, which came before objects. Binding one makes an object, for which
 * the address of its PTX variable then stands.
 */
#ifndef RUNTIME_TEXTURES_REFERENCES_H
#define RUNTIME_TEXTURES_REFERENCES_H

#include "runtime/context/context.h"

void references_start(Context *context);
void references_end(Context *context);

/* Without a resource, it only unbinds. */
cudaError_t reference_bind(Context *context, const void *variable,
                           const cudaResourceDesc *resource);

/* Before a launch: gives bound texture references the settings that they have now. */
cudaError_t references_refresh(Context *context);

#endif
