#include "sim/profile/ptxas/values.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_BITS = 32, NOT_YET_KNOWN = ALL_BITS + 1, MOST_THREADS = 1024 };

/* A value that is (register `root`, shifted left by `shift`) & mask | ones. */
typedef struct BitField {
    uint32_t root; /* 0 if the value is not known to be one */
    int shift;
    uint32_t mask, ones;
} BitField;

/* Stands for the bits `mask` of a register, moved down so that the lowest is bit 0. */
typedef struct FieldUnknown {
    uint32_t root, mask;
    bool from_or;
    Sum sum;
} FieldUnknown;

typedef struct KnownValue {
    BitField field;
    LowBits low;
    uint32_t writes;
    bool read;
    uint32_t epoch; /* when `sum` was set; 0 if never */
    Sum sum;
} KnownValue;

struct KnownValues {
    const Program *program;
    KnownValue *of; /* by register */
    uint32_t epoch;
    VECTOR(LowBits) unknowns; /* what is known of each */
    VECTOR(FieldUnknown) fields;
};

/* Modulo 2^32, resizing a word changes nothing. */
static OperationKind kind_of(const Instruction *instruction) {
    if (instruction->opcode != OP_COMPUTE)
        return instruction->opcode == OP_DECLARE ? KIND_COPY : KIND_OTHER;
    OperationKind kind = kind_on_words(instruction->operation);
    return kind == KIND_RESIZE ? KIND_COPY : kind;
}

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t trailing_zeros(uint32_t bits) {
    return bits ? (uint32_t)__builtin_ctz(bits) : ALL_BITS;
}

static LowBits low_bits(uint32_t count, uint32_t value) {
    return count >= ALL_BITS ? (LowBits){ALL_BITS, value}
                             : (LowBits){count, value & ((1U << count) - 1)};
}

static uint32_t known_zeros(LowBits a) {
    return least(a.count, trailing_zeros(a.value));
}

static LowBits low_sum(LowBits a, LowBits b) {
    return low_bits(least(a.count, b.count), a.value + b.value);
}

static LowBits low_product(LowBits a, LowBits b) {
    return low_bits(least(a.count + known_zeros(b), b.count + known_zeros(a)), a.value * b.value);
}

static LowBits low_either(LowBits a, LowBits b) {
    return low_bits(least(least(a.count, b.count), trailing_zeros(a.value ^ b.value)), a.value);
}

/* A bit is known where both inputs' are, or where either is known to be 0. */
static LowBits low_and(LowBits a, LowBits b) {
    uint32_t in_a = low_bits(a.count, ~0U).value, in_b = low_bits(b.count, ~0U).value;
    uint32_t known = (in_a & in_b) | (in_a & ~a.value) | (in_b & ~b.value);
    return low_bits(trailing_zeros(~known), a.value & b.value);
}

static LowBits low_result(OperationKind kind, LowBits a, LowBits b, LowBits c) {
    bool fixed_shift = b.count == ALL_BITS && b.value < ALL_BITS;
    switch (kind) {
    case KIND_COPY:
        return a;
    case KIND_ADD:
        return low_sum(a, b);
    case KIND_SUBTRACT:
        return low_bits(least(a.count, b.count), a.value - b.value);
    case KIND_NEGATE:
        return low_bits(a.count, -a.value);
    case KIND_MULTIPLY:
        return low_product(a, b);
    case KIND_MULTIPLY_ADD:
        return low_sum(low_product(a, b), c);
    case KIND_SHIFT_LEFT:
        return fixed_shift ? low_bits(a.count + b.value, a.value << b.value)
                           : low_bits(known_zeros(a), 0);
    case KIND_SHIFT_RIGHT:
        return low_bits(fixed_shift && a.count > b.value ? a.count - b.value : 0,
                        fixed_shift ? a.value >> b.value : 0);
    case KIND_AND:
        return low_and(a, b);
    case KIND_OR:
        return low_bits(least(a.count, b.count), a.value | b.value);
    case KIND_XOR:
        return low_bits(least(a.count, b.count), a.value ^ b.value);
    case KIND_SELECT:
        return low_either(a, b);
    default:
        return (LowBits){0};
    }
}

/* Lets the outputs also take what this instruction gives them. True if that is news. */
static bool widen_outputs(KnownValues *values, const Instruction *instruction) {
    OperationKind kind = kind_of(instruction);
    LowBits in[3] = {0};
    for (unsigned i = 0; kind != KIND_OTHER && i < instruction->inputs && i < COUNT_OF(in); i++) {
        in[i] = values->of[instruction->in[i].reg].low;
        if (in[i].count == NOT_YET_KNOWN)
            return false;
    }
    bool changed = false;
    for (unsigned i = 0; i < instruction->outputs; i++) {
        LowBits *low = &values->of[instruction->out[i].reg].low;
        LowBits result = low_result(kind, in[0], in[1], in[2]);
        if (low->count != NOT_YET_KNOWN)
            result = low_either(*low, result);
        changed |= result.count != low->count;
        *low = result;
    }
    return changed;
}

static void find_low_bits(KnownValues *values) {
    const Program *program = values->program;
    for (size_t r = 0; r < program->registers.count; r++) {
        const Register *reg = &program->registers.items[r];
        if (reg->origin == FROM_CONSTANT)
            values->of[r].low = low_bits(ALL_BITS, (uint32_t)reg->value);
        else if (values->of[r].writes)
            values->of[r].low.count = NOT_YET_KNOWN;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < program->code.count; i++)
            changed |= widen_outputs(values, &program->code.items[i]);
    }
    for (size_t r = 0; r < program->registers.count; r++)
        if (values->of[r].low.count == NOT_YET_KNOWN)
            values->of[r].low.count = 0;
}

KnownValues *values_create(const Program *program) {
    KnownValues *values = allocate(1, sizeof *values);
    *values =
        (KnownValues){program, allocate(program->registers.count, sizeof(KnownValue)), .epoch = 1};
    EACH(instruction, program->code) {
        for (unsigned i = 0; i < instruction->outputs; i++)
            values->of[instruction->out[i].reg].writes++;
        for (unsigned i = 0; i < instruction->inputs; i++)
            values->of[instruction->in[i].reg].read = true;
    }
    find_low_bits(values);
    return values;
}

void values_free(KnownValues *values) {
    free(values->of);
    free(values->unknowns.items);
    free(values->fields.items);
    free(values);
}

bool register_is_read(const KnownValues *values, uint32_t reg) {
    return values->of[reg].read;
}

static Sum new_unknown(KnownValues *values, LowBits low) {
    PUSH(values->unknowns, low);
    return (Sum){.count = 1, .terms = {{(uint32_t)values->unknowns.count - 1, 1}}};
}

/* a + b * factor. */
static Sum add_multiple(KnownValues *values, const Sum *a, const Sum *b, uint32_t factor) {
    Sum sum = {.constant = a->constant + b->constant * factor};
    for (uint32_t i = 0, j = 0; i < a->count || j < b->count;) {
        uint32_t from_a = i < a->count ? a->terms[i].unknown : UINT32_MAX;
        uint32_t from_b = j < b->count ? b->terms[j].unknown : UINT32_MAX;
        struct Term term = {least(from_a, from_b), 0};
        if (from_a == term.unknown)
            term.factor += a->terms[i++].factor;
        if (from_b == term.unknown)
            term.factor += b->terms[j++].factor * factor;
        if (term.factor && sum.count == MAX_TERMS)
            return new_unknown(values, (LowBits){0});
        if (term.factor)
            sum.terms[sum.count++] = term;
    }
    return sum;
}

Sum register_sum(KnownValues *values, uint32_t reg) {
    KnownValue *value = &values->of[reg];
    if (value->low.count == ALL_BITS)
        return (Sum){.constant = value->low.value};
    if (!value->epoch || (value->writes > 1 && value->epoch != values->epoch)) {
        value->sum = new_unknown(values, value->low);
        value->epoch = values->epoch;
    }
    return value->sum;
}

Sum address_sum(KnownValues *values, const Instruction *access) {
    Sum base = register_sum(values, access->in[BASE].reg);
    Sum index = register_sum(values, access->in[INDEX].reg);
    base.constant += (uint32_t)access->memory.offset;
    return add_multiple(values, &base, &index, access->memory.scale);
}

/* x + x is even, which the sum shows and the bits of its operands do not. */
LowBits address_low_bits(KnownValues *values, const Instruction *access) {
    LowBits scaled = low_product(values->of[access->in[INDEX].reg].low,
                                 low_bits(ALL_BITS, access->memory.scale));
    LowBits always = low_sum(low_sum(values->of[access->in[BASE].reg].low, scaled),
                             low_bits(ALL_BITS, (uint32_t)access->memory.offset));
    Sum sum = address_sum(values, access);
    LowBits here = low_bits(ALL_BITS, sum.constant);
    for (uint32_t t = 0; t < sum.count; t++)
        here = low_sum(here, low_product(values->unknowns.items[sum.terms[t].unknown],
                                         low_bits(ALL_BITS, sum.terms[t].factor)));
    return here.count > always.count ? here : always;
}

/* Compilers write x + c as x | c where they know that no bit carries. */
static bool or_adds(LowBits low, const Sum *constant) {
    return constant->count == 0 && !(low.value & constant->constant) &&
           low_bits(low.count, constant->constant).value == constant->constant;
}

static uint32_t shifted(uint32_t bits, int left) {
    return abs(left) >= ALL_BITS ? 0 : left < 0 ? bits >> -left : bits << left;
}

static BitField field_of(const KnownValues *values, uint32_t reg) {
    if (values->of[reg].writes > 1)
        return (BitField){0};
    return values->of[reg].field.root ? values->of[reg].field : (BitField){reg, .mask = UINT32_MAX};
}

static BitField result_field(const KnownValues *values, const Instruction *instruction) {
    OperationKind kind = kind_of(instruction);
    if (kind == KIND_OTHER)
        return (BitField){0};
    BitField a = field_of(values, instruction->in[0].reg);
    LowBits b = values->of[instruction->in[1].reg].low;
    if (kind == KIND_COPY)
        return a;
    if (b.count != ALL_BITS)
        return (BitField){0};
    if (kind == KIND_AND)
        return (BitField){a.root, a.shift, a.mask & b.value, a.ones & b.value};
    if (kind == KIND_OR)
        return (BitField){a.root, a.shift, a.mask & ~b.value, a.ones | b.value};
    if (kind == KIND_MULTIPLY && __builtin_popcount(b.value) == 1)
        kind = KIND_SHIFT_LEFT, b.value = trailing_zeros(b.value);
    if ((kind != KIND_SHIFT_LEFT && kind != KIND_SHIFT_RIGHT) || b.value >= ALL_BITS)
        return (BitField){0};
    int left = kind == KIND_SHIFT_LEFT ? (int)b.value : -(int)b.value;
    return (BitField){a.root, a.shift + left, shifted(a.mask, left), shifted(a.ones, left)};
}

/*
 * LLVM writes the last element of a tile, (t & 960) + 63, as t | 63, having proved that t has no
 * higher bits. nvcc leaves the sum for its assembler to see, so the two fields count as one. So
 * do two that differ only in bits that no threadIdx has.
 */
static bool only_adds_high_bits(const FieldUnknown *wide, const FieldUnknown *narrow) {
    uint32_t extra = wide->mask ^ narrow->mask;
    return (wide->from_or || extra % MOST_THREADS == 0) &&
           (wide->mask & narrow->mask) == narrow->mask && narrow->mask < (extra & -extra);
}

static bool is_same_field(const FieldUnknown *a, const FieldUnknown *b) {
    return a->root == b->root &&
           (a->mask == b->mask || only_adds_high_bits(a, b) || only_adds_high_bits(b, a));
}

static Sum field_unknown(KnownValues *values, FieldUnknown field) {
    const FieldUnknown *widest = NULL;
    EACH(other, values->fields)
        if (is_same_field(other, &field) && (!widest || other->mask > widest->mask))
            widest = other;
    if (widest)
        return widest->sum;
    field.sum = new_unknown(values, (LowBits){0});
    PUSH(values->fields, field);
    return field.sum;
}

static Sum field_sum(KnownValues *values, BitField field) {
    Sum bits = field_unknown(values, (FieldUnknown){field.root, shifted(field.mask, -field.shift),
                                                    .from_or = field.ones != 0});
    return add_multiple(values, &(Sum){.constant = field.ones}, &bits, field.mask & -field.mask);
}

static Sum result_sum(KnownValues *values, const Instruction *instruction) {
    OperationKind kind = kind_of(instruction);
    Sum in[3] = {0};
    const Sum zero = {0}, *a = &in[0], *b = &in[1], *c = &in[2];
    for (unsigned i = 0; kind != KIND_OTHER && i < instruction->inputs && i < COUNT_OF(in); i++)
        in[i] = register_sum(values, instruction->in[i].reg);
    if (kind == KIND_COPY || (kind == KIND_AND && !b->count && b->constant == UINT32_MAX))
        return *a;
    if (kind == KIND_ADD || (kind == KIND_OR && or_adds(values->of[instruction->in[0].reg].low, b)))
        return add_multiple(values, a, b, 1);
    if (kind == KIND_SUBTRACT)
        return add_multiple(values, a, b, UINT32_MAX);
    if (kind == KIND_NEGATE)
        return add_multiple(values, &zero, a, UINT32_MAX);
    if ((kind == KIND_MULTIPLY || kind == KIND_MULTIPLY_ADD) && (!a->count || !b->count))
        return a->count ? add_multiple(values, c, a, b->constant)
                        : add_multiple(values, c, b, a->constant);
    if (kind == KIND_SHIFT_LEFT && !b->count && b->constant < ALL_BITS)
        return add_multiple(values, &zero, a, 1U << b->constant);
    const KnownValue *result = &values->of[instruction->out[0].reg];
    return result->field.root && result->field.mask ? field_sum(values, result->field)
                                                    : new_unknown(values, result->low);
}

void values_advance(KnownValues *values, const Instruction *instruction) {
    for (unsigned i = 0; i < instruction->outputs; i++) {
        KnownValue *value = &values->of[instruction->out[i].reg];
        value->field = result_field(values, instruction);
        value->sum = result_sum(values, instruction);
        value->epoch = values->epoch;
    }
}

void values_forget(KnownValues *values) {
    values->epoch++;
}

void values_forget_outputs(KnownValues *values, const Instruction *instruction) {
    for (unsigned i = 0; i < instruction->outputs; i++)
        if (values->of[instruction->out[i].reg].writes > 1)
            values->of[instruction->out[i].reg].epoch = 0;
}

bool sums_run_parallel(const Sum *a, const Sum *b) {
    return a->count == b->count && !memcmp(a->terms, b->terms, a->count * sizeof *a->terms);
}
