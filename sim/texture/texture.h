/* Texture objects, and how a coordinate becomes a value. */
#ifndef SIM_TEXTURE_H
#define SIM_TEXTURE_H

#include "sim/isa/texture_variant.h"
#include "sim/memory/memory.h"

typedef enum TexelKind { TEXEL_SIGNED, TEXEL_UNSIGNED, TEXEL_FLOAT } TexelKind;

/* What a coordinate outside the texture reads. */
typedef enum TextureEdge { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } TextureEdge;

enum { TEXTURE_AXES = 3, TEXEL_CHANNELS = 4, CUBE_FACES = 6 };

typedef struct Texture {
    /* Texel (x, y, z) is in row z * size[1] + y. Layers and the faces of a cube count along z. */
    Allocation *allocation;
    uint64_t offset, pitch;
    uint32_t size[TEXTURE_AXES]; /* none is 0 */
    TextureGeometry geometry;    /* without flags */

    TexelKind kind;
    unsigned channels, channel_bytes;

    TextureEdge edge[TEXTURE_AXES];
    uint32_t border[TEXEL_CHANNELS]; /* the bits of the result */
    bool filtered;                   /* the results must then be floats */
    bool unit_coordinates;           /* 0 to 1, whatever the size */
    bool unit_values;                /* integers are read as floats from 0, or -1, to 1 */
    bool srgb;
    bool surface; /* it is loaded from and stored to, not sampled */
} Texture;

static inline uint64_t texel_bytes(const Texture *texture) {
    return (uint64_t)texture->channels * texture->channel_bytes;
}

typedef struct Textures Textures;

Textures *textures_create(void);
void textures_destroy(Textures *textures);

/* Neither may run while a launch does. A handle is never 0, and is not used again. */
uint64_t texture_create(Textures *textures, const Texture *texture);
bool texture_destroy(Textures *textures, uint64_t handle);

/* Makes `name`, the address of a texture reference, stand for a handle, or with 0 for none. */
void texture_alias(Textures *textures, uint64_t name, uint64_t handle);

/* Told of the bytes that a sample reads. */
typedef void TexelRead(void *context, Allocation *allocation, uint64_t offset, uint64_t size);

typedef enum TextureFault {
    TEXTURE_FINE,
    TEXTURE_UNKNOWN,     /* the handle is no live texture, or no live surface */
    TEXTURE_FREED,       /* its memory is */
    TEXTURE_WRONG_SHAPE, /* layered, a cube or plain, and the fetch is for another */
    TEXTURE_OUTSIDE,     /* of a surface, under SURFACE_TRAP */
    TEXTURE_MISALIGNED,  /* the x of a surface is not a multiple of the access's size */
} TextureFault;

/* Thread-safe against other samples. After a fault the result is zero. `read` may be null. */
TextureFault texture_access(const Textures *textures, uint64_t handle, uint32_t variant,
                            const uint32_t coordinates[4], uint32_t result[4], TexelRead *read,
                            void *context);

#endif
