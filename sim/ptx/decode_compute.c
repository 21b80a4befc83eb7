/* Decodes arithmetic. Modifiers become further operations, which keeps the tables small. */
#include "sim/ptx/decoder.h"

#include <stdio.h>
#include <string.h>

static const char *const ROUNDINGS[] = {
    [ROUND_NEAREST] = "rn", [ROUND_TO_ZERO] = "rz", [ROUND_DOWN] = "rm", [ROUND_UP] = "rp"};

typedef struct FloatModifiers {
    Rounding rounding;
    bool flush, saturate;
} FloatModifiers;

const Operation *find_operation(const char *name, const char *type) {
    char full[2 * MAX_MNEMONIC];
    snprintf(full, sizeof full, "%s.%s", name, type);
    const Operation *operation = operation_named(full);
    if (operation || (type[0] != 's' && type[0] != 'b') || type[1] == 'f')
        return operation;
    snprintf(full, sizeof full, "%s.u%s", name, type + 1);
    return operation_named(full);
}

uint32_t apply(Decoder *decoder, const Operation *operation, const uint32_t *inputs) {
    if (!operation)
        refuse_instruction(decoder);
    Instruction instruction = {.opcode = OP_COMPUTE, .operation = operation, .outputs = 1};
    for (; instruction.inputs < MAX_OPERATION_INPUTS && operation->inputs[instruction.inputs];
         instruction.inputs++) {
        uint32_t input = inputs[instruction.inputs];
        if (input != ZERO &&
            register_bytes(decoder, input) != lane_bytes(operation->inputs[instruction.inputs]))
            refuse(decoder, "an operand of '%s' has the wrong size", decoder->statement->mnemonic);
        instruction.in[instruction.inputs].reg = input;
    }
    instruction.out[0].reg = new_register(decoder, lane_bytes(operation->result));
    emit(decoder, instruction);
    return decoder->unnamed = instruction.out[0].reg;
}

uint32_t apply_named(Decoder *decoder, const char *name, const uint32_t *inputs) {
    return apply(decoder, operation_named(name), inputs);
}

#define APPLY(decoder, name, type, ...)                                                            \
    apply(decoder, find_operation(name, type), (const uint32_t[MAX_OPERATION_INPUTS]){__VA_ARGS__})

static FloatModifiers take_float_modifiers(Decoder *decoder) {
    int rounding = TAKE_ONE_OF(decoder, ROUNDINGS);
    FloatModifiers modifiers = {rounding < 0 ? ROUND_NEAREST : (Rounding)rounding, false, false};
    modifiers.flush = take(decoder, "ftz");
    modifiers.saturate = take(decoder, "sat");
    return modifiers;
}

static uint32_t flushed(Decoder *decoder, uint32_t value, Type type, FloatModifiers modifiers) {
    return modifiers.flush && type == TYPE_f32 ? COMPUTE(decoder, "flush.f32", value) : value;
}

static uint32_t apply_with(Decoder *decoder, const Operation *operation, uint32_t *inputs,
                           FloatModifiers modifiers) {
    if (!operation)
        refuse_instruction(decoder);
    for (size_t n = 0; n < MAX_OPERATION_INPUTS; n++)
        inputs[n] = flushed(decoder, inputs[n], operation->inputs[n], modifiers);
    uint32_t result = apply(decoder, operation, inputs);
    terminator(decoder->node)->rounding = modifiers.rounding;
    result = flushed(decoder, result, operation->result, modifiers);
    if (!modifiers.saturate)
        return result;
    if (operation->result != TYPE_f32 && operation->result != TYPE_f64)
        refuse_instruction(decoder);
    return COMPUTE(decoder, operation->result == TYPE_f32 ? "saturate.f32" : "saturate.f64",
                   result);
}

static void decode_with(Decoder *decoder, const Operation *operation, FloatModifiers modifiers) {
    if (!operation)
        refuse_instruction(decoder);
    uint32_t inputs[MAX_OPERATION_INPUTS] = {0};
    size_t count = 0;
    for (; count < MAX_OPERATION_INPUTS && operation->inputs[count]; count++)
        inputs[count] = read_as(decoder, argument(decoder, count + 1), operation->inputs[count]);
    if (decoder->statement->arguments.count != count + 1)
        refuse(decoder, "'%s' has too many operands", decoder->statement->mnemonic);
    assign(decoder, argument(decoder, 0), apply_with(decoder, operation, inputs, modifiers),
           operation->result);
    decoder->word_count = 0;
}

bool decode_exact_operation(Decoder *decoder) {
    const Operation *operation = operation_named(decoder->statement->mnemonic);
    if (operation)
        decode_with(decoder, operation, (FloatModifiers){0});
    return operation != NULL;
}

/* The operation that `name` and the remaining words spell. */
static const Operation *take_operation(Decoder *decoder, const char *name) {
    char stem[MAX_MNEMONIC + 8];
    size_t length = (size_t)snprintf(stem, sizeof stem, "%s", name);
    while (decoder->word_count > 1 && length < sizeof stem)
        length += (size_t)snprintf(stem + length, sizeof stem - length, ".%s", take_word(decoder));
    return find_operation(stem, take_word(decoder));
}

void decode_operation(Decoder *decoder, const char *name) {
    if (decode_exact_operation(decoder))
        return;
    FloatModifiers modifiers = take_float_modifiers(decoder);
    decode_with(decoder, take_operation(decoder, name), modifiers);
}

static uint32_t carry_register(Decoder *decoder) {
    if (decoder->carry == ZERO)
        decoder->carry = new_register(decoder, 4);
    return decoder->carry;
}

/* A subtraction sets the flag when it does not borrow. nvcc's 128-bit division relies on it. */
static uint32_t as_borrow(Decoder *decoder, uint32_t flag, bool subtracts) {
    return subtracts ? COMPUTE(decoder, "xor.u32", flag, constant(decoder, 1, 4)) : flag;
}

static void decode_with_carry(Decoder *decoder, const char *name, bool carries_out) {
    bool subtracts = name[0] == 's', high = take(decoder, "hi");
    bool multiplies = name[0] == 'm' && (high || take(decoder, "lo"));
    const char *type_name = take_type(decoder);
    Type type = type_of(type_name);
    uint32_t a = read_as(decoder, argument(decoder, 1), type);
    uint32_t b = read_as(decoder, argument(decoder, 2), type);
    if (multiplies) {
        a = APPLY(decoder, high ? "mul.hi" : "mul.lo", type_name, a, b);
        b = read_as(decoder, argument(decoder, 3), type);
    }
    uint32_t carry = name[3] == 'c' ? as_borrow(decoder, carry_register(decoder), subtracts)
                                    : constant(decoder, 0, 4);
    uint32_t sum =
        APPLY(decoder, subtracts ? "sub_with_carry" : "add_with_carry", type_name, a, b, carry);
    if (carries_out) {
        carry = APPLY(decoder, subtracts ? "sub_carries" : "add_carries", type_name, a, b, carry);
        carry = as_borrow(decoder, carry, subtracts);
        emit(decoder, copy_instruction(decoder->function, carry_register(decoder), carry));
    }
    assign(decoder, argument(decoder, 0), sum, type);
}

/* add, sub and mad, and the forms that end in c, which take a carry. */
void decode_add(Decoder *decoder, const char *name) {
    bool carries_out = take(decoder, "cc");
    if (carries_out || name[3] == 'c')
        decode_with_carry(decoder, name, carries_out);
    else if (name[0] == 'm' && strstr(decoder->statement->mnemonic, ".f"))
        decode_operation(decoder, "fma");
    else
        decode_operation(decoder, name);
}

static uint32_t pack(Decoder *decoder, const Argument *parts, size_t count, unsigned bytes) {
    if (count == 1)
        return read_as(decoder, parts, bytes == 4 ? TYPE_u32 : TYPE_u16);
    uint32_t low = pack(decoder, parts, count / 2, bytes / 2);
    uint32_t high = pack(decoder, parts + count / 2, count / 2, bytes / 2);
    if (bytes > 2)
        return COMPUTE(decoder, bytes == 8 ? "pack.u64" : "pack.u32", low, high);
    return COMPUTE(decoder, "bfi.u32", high, low, constant(decoder, 8, 4), constant(decoder, 8, 4));
}

static void unpack(Decoder *decoder, const Arguments *parts, uint32_t whole, unsigned bytes) {
    const char *type = bytes == 8 ? "u64" : "u32";
    whole = APPLY(decoder, "mov", type, whole); /* a part may be the same register */
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t shift = constant(decoder, i * 8 * bytes / parts->count, 4);
        uint32_t part = i ? APPLY(decoder, "shr", type, whole, shift) : whole;
        decoder->unnamed = ZERO;
        assign(decoder, &parts->items[i], bytes == 8 ? COMPUTE(decoder, "cvt.u32.u64", part) : part,
               TYPE_u32);
    }
}

static size_t part_count(Decoder *decoder, const Argument *operand, unsigned bytes) {
    size_t count = operand->kind == ARGUMENT_LIST ? operand->items.count : 1;
    if ((count != 1 && count != 2 && count != 4) || count > bytes)
        refuse_instruction(decoder);
    return count;
}

void decode_mov(Decoder *decoder, const char *name) {
    (void)name;
    const char *type_name = take_type(decoder);
    unsigned bytes = type_name_bytes(type_name);
    Type type = type_of(type_name);
    const Argument *to = argument(decoder, 0), *from = argument(decoder, 1);
    size_t sources = part_count(decoder, from, bytes);
    uint32_t value = sources > 1 ? pack(decoder, from->items.items, sources, bytes)
                                 : read_as(decoder, element(decoder, from, 0), type);
    if (part_count(decoder, to, bytes) > 1)
        unpack(decoder, &to->items, value, bytes);
    else
        assign(decoder, element(decoder, to, 0), value, type);
}

uint32_t extend_to_32_bits(Decoder *decoder, uint32_t value, Type type) {
    static const char *const extensions[] = {[TYPE_u8] = "cvt.u32.u8",
                                             [TYPE_s8] = "cvt.s32.s8",
                                             [TYPE_u16] = "cvt.u32.u16",
                                             [TYPE_s16] = "cvt.s32.s16"};
    return type >= TYPE_u8 && type <= TYPE_s16 ? COMPUTE(decoder, extensions[type], value) : value;
}

/* Clamps a 64-bit integer to the range of a type. */
static uint32_t clamp_to(Decoder *decoder, uint32_t value, bool is_signed, const char *type) {
    unsigned bits = 8 * type_name_bytes(type) - (type[0] == 's');
    uint64_t high = bits == 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
    if (is_signed)
        value =
            COMPUTE(decoder, "max.s64", value, constant(decoder, type[0] == 's' ? ~high : 0, 8));
    if (is_signed && bits == 64)
        return value;
    return COMPUTE(decoder, is_signed ? "min.s64" : "min.u64", value, constant(decoder, high, 8));
}

static uint32_t convert_integer(Decoder *decoder, uint32_t value, Type from, const char *to_name,
                                bool saturate) {
    Type to = type_of(to_name);
    bool narrows = to < from;
    if (!narrows || saturate)
        value = extend_to_32_bits(decoder, value, from);
    if (lane_bytes(from) == 4 && (saturate || lane_bytes(to) == 8))
        value = COMPUTE(decoder, is_signed_type(from) ? "cvt.s64.s32" : "cvt.u64.u32", value);
    if (saturate)
        value = clamp_to(decoder, value, is_signed_type(from), to_name);
    if (register_bytes(decoder, value) > lane_bytes(to))
        value = COMPUTE(decoder, "cvt.u32.u64", value);
    return extend_to_32_bits(decoder, value, to);
}

static bool is_float(const char *type) {
    return type[0] == 'f' || type[1] == 'f';
}

static const Operation *find_conversion(const char *rounding, const char *to, const char *from) {
    char name[3 * MAX_MNEMONIC];
    snprintf(name, sizeof name, "cvt.%s%s%s.%s", rounding, rounding[0] ? "." : "", to, from);
    return operation_named(name);
}

static uint32_t convert_to_integer(Decoder *decoder, uint32_t value, const char *from,
                                   const char *to, const char *rounding) {
    if (strcmp(rounding, "rzi") != 0)
        value = apply(decoder, find_conversion(rounding, from, from), &value);
    if (type_name_bytes(to) >= 4)
        return apply(decoder, find_conversion("rzi", to, from), &value);
    value = apply(decoder, find_conversion("rzi", "s32", from), &value);
    return convert_integer(decoder, value, TYPE_s32, to, true);
}

static uint32_t convert_to_float(Decoder *decoder, uint32_t value, const char *from, const char *to,
                                 const char *rounding, FloatModifiers modifiers) {
    uint32_t inputs[MAX_OPERATION_INPUTS] = {value};
    if (!is_float(from) && type_name_bytes(from) < 4) {
        inputs[0] = extend_to_32_bits(decoder, value, type_of(from));
        from = from[0] == 's' ? "s32" : "u32";
    }
    if (rounding[0] || strcmp(to, from) != 0)
        return apply_with(decoder, find_conversion(rounding, to, from), inputs, modifiers);
    value = flushed(decoder, value, type_of(to), modifiers);
    return modifiers.saturate ? APPLY(decoder, "saturate", to, value) : value;
}

void decode_cvt(Decoder *decoder, const char *name) {
    (void)name;
    static const char *const whole[] = {"rni", "rzi", "rmi", "rpi"};
    const char *mnemonic = decoder->statement->mnemonic;
    if (strstr(mnemonic, "f16") && decode_exact_operation(decoder))
        return;
    if (strstr(mnemonic, "tf32") && decode_exact_operation(decoder))
        return;
    int to_whole = TAKE_ONE_OF(decoder, whole);
    FloatModifiers modifiers = take_float_modifiers(decoder);
    const char *to = take_type(decoder), *from = take_type(decoder);
    const char *rounding = to_whole < 0 ? "" : whole[to_whole];
    uint32_t value = read_as(decoder, argument(decoder, 1), type_of(from));
    if (is_float(to))
        value = convert_to_float(decoder, value, from, to, rounding, modifiers);
    else if (is_float(from))
        value = convert_to_integer(decoder, flushed(decoder, value, type_of(from), modifiers), from,
                                   to, rounding);
    else
        value = convert_integer(decoder, value, type_of(from), to, modifiers.saturate);
    assign(decoder, argument(decoder, 0), value, type_of(to));
}

static uint32_t compare(Decoder *decoder, const char *test, const char *type, bool flush) {
    static const char *const unsigned_tests[][2] = {
        {"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
    char name[MAX_MNEMONIC + 8];
    for (size_t i = 0; i < COUNT_OF(unsigned_tests); i++)
        if (!strcmp(test, unsigned_tests[i][0]))
            test = unsigned_tests[i][1];
    snprintf(name, sizeof name, "setp.%s", test);
    uint32_t inputs[MAX_OPERATION_INPUTS] = {read_as(decoder, argument(decoder, 1), type_of(type))};
    inputs[1] = read_as(decoder, argument(decoder, 2), type_of(type));
    return apply_with(decoder, find_operation(name, type), inputs,
                      (FloatModifiers){.flush = flush});
}

/* setp writes a predicate and perhaps its opposite; set writes a number. */
void decode_compare(Decoder *decoder, const char *name) {
    static const char *const logic[] = {"and", "or", "xor"};
    if (strstr(decoder->statement->mnemonic, "f16") &&
        argument(decoder, 0)->kind == ARGUMENT_NAME && decode_exact_operation(decoder))
        return;
    const char *test = take_word(decoder), *result = name[3] ? "pred" : take_type(decoder);
    int combine = TAKE_ONE_OF(decoder, logic);
    bool flush = take(decoder, "ftz");
    uint32_t holds[2] = {compare(decoder, test, take_type(decoder), flush), ZERO};
    const Argument *outputs = argument(decoder, 0);
    size_t count = outputs->kind == ARGUMENT_LIST ? 2 : 1;
    if (count == 2)
        holds[1] = COMPUTE(decoder, "not.pred", holds[0]);
    for (size_t i = 0; i < count && combine >= 0; i++)
        holds[i] = APPLY(decoder, logic[combine], "pred", holds[i],
                         read_as(decoder, argument(decoder, 3), TYPE_pred));
    if (!strcmp(result, "f32"))
        holds[0] = COMPUTE(decoder, "and.u32", holds[0], constant(decoder, 0x3f800000, 4));
    else if (is_float(result))
        refuse_instruction(decoder);
    for (size_t i = 0; i < count; i++)
        assign(decoder, element(decoder, outputs, i), holds[i], TYPE_u32);
}

/* selp and slct move bits, whatever their type. */
void decode_select(Decoder *decoder, const char *name) {
    bool flush = take(decoder, "ftz");
    Type type = type_of(take_type(decoder));
    uint32_t inputs[MAX_OPERATION_INPUTS] = {0};
    if (!strcmp(name, "selp")) {
        inputs[2] = read_as(decoder, argument(decoder, 3), TYPE_pred);
    } else {
        const char *test = take_type(decoder);
        inputs[0] = read_as(decoder, argument(decoder, 3), type_of(test));
        inputs[2] = apply_with(decoder, find_operation("setp.ge", test), inputs,
                               (FloatModifiers){.flush = flush});
    }
    inputs[0] = read_as(decoder, argument(decoder, 1), type);
    inputs[1] = read_as(decoder, argument(decoder, 2), type);
    uint32_t chosen = apply_named(decoder, lane_bytes(type) == 8 ? "selp.u64" : "selp.u32", inputs);
    assign(decoder, argument(decoder, 0), chosen, type);
}
