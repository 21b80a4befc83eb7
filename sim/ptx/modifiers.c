#include "sim/ptx/modifiers.h"

#include <stdio.h>
#include <string.h>

static const char *const ROUNDINGS[] = {
    [ROUND_NEAREST] = "rn", [ROUND_TO_ZERO] = "rz", [ROUND_DOWN] = "rm", [ROUND_UP] = "rp"};

Modifiers take_modifiers(Decoder *decoder) {
    int rounding = TAKE_ONE_OF(decoder, ROUNDINGS);
    Modifiers modifiers = {.rounding = rounding < 0 ? ROUND_NEAREST : (Rounding)rounding};
    modifiers.flush = take(decoder, "ftz");
    modifiers.saturate = take(decoder, "sat");
    modifiers.rectify = take(decoder, "relu");
    modifiers.finite = take(decoder, "satfinite");
    modifiers.xor_sign = take(decoder, "xorsign");
    if (modifiers.xor_sign && !take(decoder, "abs"))
        refuse_instruction(decoder);
    return modifiers;
}

const char *rounding_name(Rounding rounding) {
    return ROUNDINGS[rounding];
}

bool is_float_name(const char *type) {
    return type[0] == 'f' || type[1] == 'f';
}

/* A double keeps its denormals. */
uint32_t flushed(Decoder *decoder, uint32_t value, const char *type) {
    return strcmp(type, "f64") ? APPLY(decoder, "ftz", type, value) : value;
}

uint32_t clamped(Decoder *decoder, uint32_t value, const char *type, Modifiers modifiers) {
    if (modifiers.saturate)
        value = APPLY(decoder, "sat", type, value);
    if (modifiers.rectify)
        value = APPLY(decoder, "relu", type, value);
    return modifiers.finite ? APPLY(decoder, "satfinite", type, value) : value;
}

/* Null unless the operation has a row that flushes its own result. */
static const Operation *find_flushing(const char *name, const char *type) {
    char flushing[2 * MAX_MNEMONIC];
    snprintf(flushing, sizeof flushing, "%s.ftz", name);
    return find_operation(flushing, type);
}

uint32_t apply_modified(Decoder *decoder, const char *name, const char *type,
                        const uint32_t inputs[MAX_OPERATION_INPUTS], Modifiers modifiers) {
    const Operation *flushing = modifiers.flush ? find_flushing(name, type) : NULL;
    const Operation *operation = flushing ? flushing : find_operation(name, type);
    if (!operation || (modifiers.rounding != ROUND_NEAREST && operation->result < TYPE_f32))
        refuse_instruction(decoder);
    uint32_t prepared[MAX_OPERATION_INPUTS] = {0};
    for (size_t n = 0; n < MAX_OPERATION_INPUTS && operation->inputs[n]; n++) {
        prepared[n] = modifiers.flush ? flushed(decoder, inputs[n], type) : inputs[n];
        if (modifiers.xor_sign)
            prepared[n] = APPLY(decoder, "abs", type, prepared[n]);
    }
    uint32_t result = apply(decoder, operation, prepared);
    terminator(decoder->node)->rounding = modifiers.rounding;
    if (modifiers.flush && !flushing && operation->result != TYPE_pred)
        result = flushed(decoder, result, type);
    if (modifiers.xor_sign)
        result = APPLY(decoder, "xorsign", type, result, inputs[0], inputs[1]);
    return clamped(decoder, result, type, modifiers);
}
