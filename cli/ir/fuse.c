/*
 * NVIDIA's assembler fuses a product of halves with the sum that it feeds, and so rounds once. LLVM
 * does that for float and double, but to it an instruction on halves is opaque assembly.
 */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>

typedef struct Format {
    const char *name;
    unsigned bits;
    const char *registers; /* of a result and three operands */
    uint32_t signs;
} Format;

static const Format formats[] = {
    {"f16", 16, "=h,h,h,h", 0x8000},
    {"bf16", 16, "=h,h,h,h", 0x8000},
    {"f16x2", 32, "=r,r,r,r", 0x80008000},
    {"bf16x2", 32, "=r,r,r,r", 0x80008000},
};

static Type signature(const Format *format, unsigned operands) {
    Type word = integer_type(format->bits);
    return LLVMFunctionType(word, (Type[]){word, word, word}, operands, false);
}

/* As cuda_fp16.h spells it. LLVM keeps one value for each piece of assembly, so they compare. */
static Value assembly(const char *operation, const Format *format, unsigned operands) {
    char *text =
        format_text("%s.%s $0, $1, $2%s;", operation, format->name, operands > 2 ? ", $3" : "");
    char *registers = format_text("%.*s", (int)(2 + 2 * operands), format->registers);
    Value value = inline_assembly(signature(format, operands), text, registers, false);
    free(registers);
    free(text);
    return value;
}

static bool runs(Value value, Value assembly) {
    return LLVMIsACallInst(value) && LLVMGetCalledValue(value) == assembly;
}

/* Sixteen bits of a value, from `shift` up. Without a value, they are zeros. */
typedef struct Field {
    Value value;
    unsigned shift;
} Field;

static bool is_field_or_pair(Value value) {
    return LLVMTypeOf(value) == integer_type(16) || LLVMTypeOf(value) == integer_type(32);
}

/* If this reads the bits of a member of a pair, what was put there; else null. */
static Value member_read_by(Value value) {
    Value member = LLVMIsAExtractValueInst(value) ? LLVMGetOperand(value, 0) : NULL;
    if (!LLVMIsAExtractValueInst(member) || LLVMGetNumIndices(value) != 1 ||
        LLVMGetNumIndices(member) != 1)
        return NULL;
    for (Value pair = LLVMGetOperand(member, 0);
         LLVMIsAInsertValueInst(pair) && LLVMGetNumIndices(pair) == 2;
         pair = LLVMGetOperand(pair, 0))
        if (LLVMGetIndices(pair)[0] == LLVMGetIndices(member)[0] &&
            LLVMGetIndices(pair)[1] == LLVMGetIndices(value)[0])
            return LLVMGetOperand(pair, 1);
    return NULL;
}

static Field origin(Value value, unsigned shift);

static Field origin_in_vector(Value insertion, unsigned shift) {
    Value place = LLVMIsAConstantInt(LLVMGetOperand(insertion, 2));
    if (!place)
        return (Field){insertion, shift};
    return 16 * LLVMConstIntGetZExtValue(place) == shift
               ? origin(LLVMGetOperand(insertion, 1), 0)
               : origin(LLVMGetOperand(insertion, 0), shift);
}

/* Follows a field back through the steps that take a pair apart and put it together. */
static Field origin(Value value, unsigned shift) {
    const Field zeros = {0}, itself = {value, shift};
    if (LLVMIsAConstant(value) && LLVMIsNull(value))
        return zeros;
    if (member_read_by(value))
        return origin(member_read_by(value), shift);
    if (LLVMIsABitCastInst(value))
        return origin(LLVMGetOperand(value, 0), shift);
    if (LLVMIsAInsertElementInst(value) && LLVMTypeOf(value) == LLVMVectorType(integer_type(16), 2))
        return origin_in_vector(value, shift);
    if (LLVMIsAZExtInst(value) || LLVMIsATruncInst(value)) {
        Value source = LLVMGetOperand(value, 0);
        if (!is_field_or_pair(source) || !is_field_or_pair(value))
            return itself;
        return shift ? zeros : origin(source, 0);
    }
    if (!LLVMIsABinaryOperator(value))
        return itself;
    Value first = LLVMGetOperand(value, 0), second = LLVMGetOperand(value, 1);
    uint64_t constant = LLVMIsAConstantInt(second) ? LLVMConstIntGetZExtValue(second) : 0;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMShl && constant == 16)
        return shift ? origin(first, 0) : zeros;
    if (opcode == LLVMLShr && constant == 16)
        return shift ? zeros : origin(first, 16);
    if (opcode == LLVMAnd && (constant == 0xffff || constant == 0xffff0000))
        return constant >> shift & 1 ? origin(first, shift) : zeros;
    if (opcode != LLVMOr)
        return itself;
    Field left = origin(first, shift), right = origin(second, shift);
    return !left.value ? right : !right.value ? left : itself;
}

/* The product that this value is, perhaps taken apart and put together again; or null. */
static Value product_in(Value value, Value multiply, const Format *format) {
    Value product = origin(value, 0).value;
    for (unsigned shift = 0; shift < format->bits; shift += 16) {
        Field field = origin(value, shift);
        if (field.value != product || field.shift != shift)
            return NULL;
    }
    return product && runs(product, multiply) ? product : NULL;
}

/* The back end drops the product if nothing else uses it. */
static void fuse(Value sum, bool subtracts, Value multiply, const Format *format) {
    for (unsigned side = 0; side < 2; side++) {
        Value product = product_in(LLVMGetOperand(sum, side), multiply, format);
        if (!product)
            continue;
        Builder builder = builder_before(sum);
        Value terms[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                         LLVMGetOperand(sum, 1 - side)};
        Value *negated = &terms[side ? 0 : 2];
        if (subtracts)
            *negated = LLVMBuildXor(builder, *negated,
                                    LLVMConstInt(LLVMTypeOf(sum), format->signs, false), "");
        replace_instruction(sum, LLVMBuildCall2(builder, signature(format, 3),
                                                assembly("fma.rn", format, 3), terms, 3, ""));
        return;
    }
}

void fuse_narrow_arithmetic(Module module) {
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        Value multiply = assembly("mul", format, 2), add = assembly("add", format, 2);
        Value subtract = assembly("sub", format, 2);
        if (!LLVMGetFirstUse(multiply))
            continue;
        EACH_FUNCTION(function, module)
            EACH_INSTRUCTION(instruction, function)
                if (runs(instruction, add) || runs(instruction, subtract))
                    fuse(instruction, runs(instruction, subtract), multiply, format);
    }
}
