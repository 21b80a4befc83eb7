/* The modifiers of arithmetic. Most become further operations, which keeps the tables small. */
#ifndef SIM_PTX_MODIFIERS_H
#define SIM_PTX_MODIFIERS_H

#include "sim/ptx/decoder.h"

typedef struct Modifiers {
    Rounding rounding;
    bool flush;    /* .ftz: denormals count as zero */
    bool saturate; /* .sat */
    bool rectify;  /* .relu: a negative result is zero */
    bool finite;   /* .satfinite: an infinite result is the largest number */
    bool xor_sign; /* .xorsign.abs: compares magnitudes, and signs the result as a product */
} Modifiers;

Modifiers take_modifiers(Decoder *decoder);
const char *rounding_name(Rounding rounding);

/* Types are named as in PTX here, since a ScalarType does not tell a half from an integer. */
bool is_float_name(const char *type);

/* The steps of .ftz, and of .sat, .relu and .satfinite. A type that has none is refused. */
uint32_t flushed(Decoder *decoder, uint32_t value, const char *type);
uint32_t clamped(Decoder *decoder, uint32_t value, const char *type, Modifiers modifiers);

/* The operation `name` on `type`, with the steps that the modifiers add before and after it. */
uint32_t apply_modified(Decoder *decoder, const char *name, const char *type,
                        const uint32_t inputs[MAX_OPERATION_INPUTS], Modifiers modifiers);

#endif
