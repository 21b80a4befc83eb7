/* Texture objects, and how a coordinate becomes a value. */
#ifndef SIM_TEXTURE_H
#define SIM_TEXTURE_H

#include "sim/exec/block.h"
#include "sim/exec/machine.h"

/*
 * Instruction.variant of an OP_TEXTURE, from tex.GEOMETRY.v4.RESULT.COORDINATE. The coordinates
 * are in[1...] in PTX's order; each of the four outputs is 32 bits.
 */
typedef enum TextureGeometry {
    TEXTURE_1D,
    TEXTURE_2D,
    TEXTURE_3D,
    TEXTURE_LAYERED_1D,
    TEXTURE_LAYERED_2D,
    TEXTURE_CUBE,
    TEXTURE_GEOMETRY_MASK = 7,
    TEXTURE_INTEGER_COORDINATES = 8, /* a flag */
} TextureGeometry;

Textures *textures_create(void);
void textures_destroy(Textures *textures);

/* Told of the bytes that a sample reads. */
typedef void TexelRead(void *context, Allocation *allocation, uint64_t offset, uint64_t size);

/* Thread-safe against other samples. False if `handle` is not a live texture of that geometry. */
bool texture_sample(const Textures *textures, uint64_t handle, uint32_t variant,
                    const uint32_t coordinates[4], uint32_t result[4], TexelRead *read,
                    void *context);

#endif
