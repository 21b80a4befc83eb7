/* Decodes surface loads and stores: the texture unit finds the address, and an access follows. */
#include "sim/isa/texture_variant.h"
#include "sim/ptx/decoder.h"

#include <string.h>

static uint32_t take_surface_variant(Decoder *decoder, unsigned bytes) {
    static const char *const geometries[] = {[TEXTURE_1D] = "1d",
                                             [TEXTURE_2D] = "2d",
                                             [TEXTURE_3D] = "3d",
                                             [TEXTURE_LAYERED_1D] = "a1d",
                                             [TEXTURE_LAYERED_2D] = "a2d"};
    static const char *const edges[] = {
        [SURFACE_ZERO] = "zero", [SURFACE_CLAMP] = "clamp", [SURFACE_TRAP] = "trap"};
    int geometry = TAKE_ONE_OF(decoder, geometries), edge = TAKE_ONE_OF(decoder, edges);
    if (geometry < 0 || edge < 0 || !take(decoder, "b"))
        refuse_instruction(decoder);
    return (uint32_t)geometry | TEXTURE_SURFACE | (uint32_t)edge << SURFACE_EDGE_SHIFT |
           bytes << SURFACE_BYTES_SHIFT;
}

/* A register with the address that [surface, {coordinates}] names; it holds 0 if there is none. */
static uint32_t locate(Decoder *decoder, const Argument *place, unsigned bytes) {
    Instruction query = {.opcode = OP_TEXTURE, .variant = take_surface_variant(decoder, bytes)};
    const Argument *coordinates = element(decoder, place, 1);
    size_t count = coordinates->kind == ARGUMENT_LIST ? coordinates->items.count : 1;
    query.in[query.inputs++].reg = read_as(decoder, element(decoder, place, 0), TYPE_u64);
    for (size_t i = 0; i < count && i < 4; i++)
        query.in[query.inputs++].reg = read_as(decoder, element(decoder, coordinates, i), TYPE_u32);
    for (; query.outputs < MAX_OUTPUTS; query.outputs++)
        query.out[query.outputs].reg = new_register(decoder, 4);
    emit(decoder, query);
    return COMPUTE(decoder, "pack.u64", query.out[0].reg, query.out[1].reg);
}

void decode_surface(Decoder *decoder, const char *name) {
    bool loads = !strcmp(name, "suld");
    const char *type_name = take_type(decoder);
    ScalarType type = type_of(type_name);
    unsigned count = take(decoder, "v2") ? 2 : take(decoder, "v4") ? 4 : 1;
    Instruction access = {.opcode = loads ? OP_LOAD : OP_STORE, .inputs = DATA};
    access.memory = (MemoryOperation){.space = SPACE_GLOBAL,
                                      .element_bytes = (uint8_t)type_name_bytes(type_name),
                                      .bytes = (uint8_t)(type_name_bytes(type_name) * count),
                                      .surface = true};
    const Argument *values = argument(decoder, !loads);
    uint32_t address = locate(decoder, argument(decoder, loads), access.memory.bytes);
    access.in[BASE].reg = address;
    for (unsigned i = 0; i < count; i++) {
        const Argument *value = element(decoder, values, i);
        if (loads) {
            assign(decoder, value, constant(decoder, 0, lane_bytes(type)), type);
            access.out[access.outputs++].reg = new_register(decoder, lane_bytes(type));
        } else {
            access.in[access.inputs++].reg = read_as(decoder, value, type);
        }
    }
    uint32_t inside = COMPUTE(decoder, "setp.ne.u64", address, constant(decoder, 0, 8));
    Node *after = begin_if(decoder, inside, false);
    emit(decoder, access);
    for (unsigned i = 0; i < access.outputs; i++)
        assign(decoder, element(decoder, values, i), access.out[i].reg, type);
    end_if(decoder, after);
}
