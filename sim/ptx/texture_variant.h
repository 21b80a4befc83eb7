#ifndef SIM_PTX_TEXTURE_VARIANT_H
#define SIM_PTX_TEXTURE_VARIANT_H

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
    TEXTURE_LAYERED_CUBE,
    TEXTURE_GEOMETRY_MASK = 7,
    TEXTURE_INTEGER_COORDINATES = 8, /* a flag */
    TEXTURE_GATHER = 16,             /* a flag, for tld4: one channel of four texels */
    TEXTURE_GATHER_SHIFT = 5,        /* two bits from here name that channel */
} TextureGeometry;

#endif
