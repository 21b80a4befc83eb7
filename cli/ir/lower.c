/* Rewrites what LLVM cannot turn into PTX, mostly as the simulator's "lib" instructions. */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INPUTS = 4 };

/* The standard library's constexpr maths reaches these intrinsics. */
static const char *const intrinsics[] = {"cos",  "exp",   "exp2", "exp10", "log",
                                         "log2", "log10", "pow",  "sin",   "tan"};

static bool is_wide(Type type) {
    return type == integer_type(128);
}

static bool is_real(Type type) {
    return type == LLVMFloatTypeInContext(context()) || type == LLVMDoubleTypeInContext(context());
}

static const char *precision_of(Type real) {
    return real == LLVMFloatTypeInContext(context()) ? "f32" : "f64";
}

static char register_kind(Type type) {
    return type == LLVMFloatTypeInContext(context())    ? 'f'
           : type == LLVMDoubleTypeInContext(context()) ? 'd'
                                                        : 'l';
}

/* Builds "lib.NAME.TYPE" on the first operands of `replaced`. One of 128 bits goes as two words. */
static Value library_call(Value replaced, Type result, const char *name, const char *type) {
    unsigned operands = LLVMIsACallInst(replaced) ? LLVMGetNumArgOperands(replaced)
                                                  : (unsigned)LLVMGetNumOperands(replaced);
    Builder builder = builder_before(replaced);
    Value inputs[MAX_INPUTS];
    unsigned count = 0;
    for (unsigned i = 0; i < operands; i++) {
        Value operand = LLVMGetOperand(replaced, i);
        if (is_wide(LLVMTypeOf(operand))) {
            inputs[count++] = LLVMBuildTrunc(builder, operand, integer_type(64), "");
            operand = LLVMBuildLShr(builder, operand, integer(128, 64), "");
            operand = LLVMBuildTrunc(builder, operand, integer_type(64), "");
        }
        inputs[count++] = operand;
    }
    Type types[MAX_INPUTS];
    char kinds[2 * MAX_INPUTS + 3] = {'=', register_kind(result)};
    for (unsigned i = 0; i < count; i++) {
        types[i] = LLVMTypeOf(inputs[i]);
        kinds[2 * i + 2] = ',';
        kinds[2 * i + 3] = register_kind(types[i]);
    }
    char *text = format_text("lib.%s.%s $0%.*s;", name, type, (int)(4 * count), ", $1, $2, $3, $4");
    Type signature = LLVMFunctionType(result, types, count, false);
    Value assembly = inline_assembly(signature, text, kinds, false);
    free(text);
    return LLVMBuildCall2(builder, signature, assembly, inputs, count, "");
}

/* A result of 128 bits comes as two words, from the instructions NAME_low and NAME_high. */
static Value wide_call(Value replaced, const char *name, const char *type) {
    Value words[2];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char *half = format_text("%s_%s", name, i ? "high" : "low");
        Value word = library_call(replaced, integer_type(64), half, type);
        words[i] = LLVMBuildZExt(builder_before(replaced), word, integer_type(128), "");
        free(half);
    }
    Builder builder = builder_before(replaced);
    Value high = LLVMBuildShl(builder, words[1], integer(128, 64), "");
    return LLVMBuildOr(builder, words[0], high, "");
}

static Value lowered_wide(Value instruction) {
    bool is_signed = calls(instruction, "llvm.fptosi.sat.");
    if (is_signed || calls(instruction, "llvm.fptoui.sat."))
        return wide_call(instruction, is_signed ? "to_s128" : "to_u128",
                         precision_of(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMUDiv:
        return wide_call(instruction, "div", "u128");
    case LLVMSDiv:
        return wide_call(instruction, "div", "s128");
    case LLVMURem:
        return wide_call(instruction, "rem", "u128");
    case LLVMSRem:
        return wide_call(instruction, "rem", "s128");
    default:
        return NULL;
    }
}

static Value lowered_real(Value instruction) {
    Type type = LLVMTypeOf(instruction);
    const char *precision = precision_of(type);
    if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
        return library_call(instruction, type, "fmod", precision);
    if ((LLVMIsAUIToFPInst(instruction) || LLVMIsASIToFPInst(instruction)) &&
        is_wide(LLVMTypeOf(LLVMGetOperand(instruction, 0))))
        return library_call(instruction, type,
                            LLVMIsAUIToFPInst(instruction) ? "from_u128" : "from_s128", precision);
    if (!calls(instruction, "llvm."))
        return NULL;
    const char *name = name_of(callee_of(instruction)) + strlen("llvm.");
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (!strncmp(name, intrinsics[i], strlen(intrinsics[i])) &&
            name[strlen(intrinsics[i])] == '.')
            return library_call(instruction, type, intrinsics[i], precision);
    return NULL;
}

static Value lowered(Value instruction) {
    Type type = LLVMTypeOf(instruction);
    if (is_wide(type))
        return lowered_wide(instruction);
    return is_real(type) ? lowered_real(instruction) : NULL;
}

void lower_arithmetic(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function) {
            Value replacement = lowered(instruction);
            if (replacement)
                replace_instruction(instruction, replacement);
        }
}
