#ifndef SIM_ISA_TEXTURE_VARIANT_H
#define SIM_ISA_TEXTURE_VARIANT_H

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

    /* A flag: the outputs are the halves of an address in a surface, and x counts bytes. */
    TEXTURE_SURFACE = 128,
    SURFACE_EDGE_SHIFT = 8,   /* two bits from here are a SurfaceEdge */
    SURFACE_BYTES_SHIFT = 10, /* the rest is the size of the access */
} TextureGeometry;

/* What happens outside a surface. With SURFACE_ZERO the address is 0. */
typedef enum SurfaceEdge { SURFACE_ZERO, SURFACE_CLAMP, SURFACE_TRAP } SurfaceEdge;

#endif
