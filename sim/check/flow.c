#include "sim/check/flow.h"

#include "sim/check/bits.h"

static unsigned type_bits(Type type) {
    switch (type) {
    case TYPE_u8:
    case TYPE_s8:
        return 8;
    case TYPE_u16:
    case TYPE_s16:
        return 16;
    case TYPE_u64:
    case TYPE_s64:
    case TYPE_f64:
        return 64;
    default:
        return 32;
    }
}

static bool is_signed(Type type) {
    return type == TYPE_s8 || type == TYPE_s16 || type == TYPE_s32 || type == TYPE_s64;
}

/* The low `width` bits. The copies of an undefined sign bit are undefined too. */
static uint64_t extend(uint64_t bits, uint64_t width, bool with_sign) {
    bool negative = with_sign && width && width < 64 && bits >> (width - 1) & 1;
    return negative ? bits | ~low_bits(width) : bits & low_bits(width);
}

static uint64_t shift_right(uint64_t bits, uint64_t count, bool with_sign) {
    count = count < 64 ? count : 63;
    return extend(bits >> count, 64 - count, with_sign);
}

static bool is_whole_bytes(uint64_t mask) {
    return (mask & 0x0101010101010101U) * 0xff == mask;
}

/* Assigning to a bit field keeps most of its word, and packing keeps whole bytes. */
static bool is_field_mask(const FlowInput *mask, unsigned width) {
    uint64_t kept = mask->value & low_bits(width);
    return mask->constant && (is_whole_bytes(kept) || kept > 0xf);
}

static FlowResult through_and(const FlowInput *a, const FlowInput *b, unsigned width) {
    return (FlowResult){(a->undefined | b->undefined) & (a->undefined | a->value) &
                            (b->undefined | b->value),
                        !is_field_mask(a, width) && !is_field_mask(b, width)};
}

/* A field is cleared before a variable is ored into it. `word |= bit` clears nothing. */
static FlowResult through_or(const FlowInput *a, const FlowInput *b, unsigned width) {
    uint64_t either = a->undefined | b->undefined;
    return (FlowResult){either & (a->undefined | ~a->value) & (b->undefined | ~b->value),
                        (a->undefined == low_bits(width) || b->undefined == low_bits(width)) &&
                            !a->constant && !b->constant};
}

static uint64_t permute(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (unsigned byte = 0; byte < 4; byte++)
        result |= (bytes >> 8 * (selector >> 4 * byte & 7) & 0xff) << 8 * byte;
    return result;
}

/* The inputs from this one on steer the operation, rather than pass through it. */
static unsigned first_control(Flow flow) {
    if (flow == FLOW_ARITHMETIC)
        return 0;
    return flow == FLOW_LEFT || flow == FLOW_RIGHT || flow == FLOW_EXTRACT ? 1 : 2;
}

static FlowResult through(Flow flow, const FlowInput in[], unsigned width, bool with_sign) {
    uint64_t a = in[0].undefined, b = in[1].undefined, count = in[1].value & 0xff;
    bool by_bytes = in[1].constant && count % 8 == 0;
    switch (flow) {
    case FLOW_PACK:
        return (FlowResult){a | b << width / 2, false};
    case FLOW_SELECT:
        return (FlowResult){in[2].value ? a : b, false};
    case FLOW_AND:
        return through_and(&in[0], &in[1], width);
    case FLOW_OR:
        return through_or(&in[0], &in[1], width);
    case FLOW_XOR:
        return (FlowResult){a | b, true};
    case FLOW_LEFT:
        return (FlowResult){count < 64 ? a << count : 0, !by_bytes};
    case FLOW_RIGHT:
        return (FlowResult){shift_right(a, count, with_sign), !by_bytes};
    case FLOW_EXTRACT:
        return (FlowResult){extend(shift_right(a, count, false), in[2].value & 0xff, with_sign),
                            !by_bytes};
    case FLOW_INSERT: {
        uint64_t at = in[2].value % 64, field = low_bits(in[3].value & 0xff) << at;
        return (FlowResult){(b & ~field) | (a << at & field), false};
    }
    case FLOW_PERMUTE:
        return (FlowResult){permute(a | b << 32, in[2].value), false};
    default:
        return (FlowResult){a, false};
    }
}

FlowResult flow_through(Flow flow, const Operation *operation,
                        const FlowInput in[MAX_OPERATION_INPUTS]) {
    unsigned width = type_bits(operation->result);
    FlowInput typed[MAX_OPERATION_INPUTS];
    for (unsigned i = 0; i < MAX_OPERATION_INPUTS; i++) {
        Type type = operation->inputs[i];
        typed[i] = in[i];
        typed[i].undefined = extend(in[i].undefined, type_bits(type), is_signed(type));
        if (typed[i].undefined && i >= first_control(flow))
            return (FlowResult){low_bits(width), true};
    }
    FlowResult result = through(flow, typed, width, is_signed(operation->inputs[0]));
    result.undefined &= low_bits(width);
    return result;
}
