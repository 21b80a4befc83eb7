/*
 * Conversions of a real number to an integer that cannot hold it, as in `int best = INFINITY`. To
 * LLVM the result is poison, and it deletes whatever depends on it; nvcc and gcc give a number. So
 * clang is told to emit saturating conversions, which stay so for as long as the optimiser runs.
 */
#include "cli/ir/ir.h"

#include <string.h>

static bool saturates(Value instruction) {
    return calls(instruction, "llvm.fptosi.sat.") || calls(instruction, "llvm.fptoui.sat.");
}

static Value plain_conversion(Value call) {
    LLVMOpcode opcode = calls(call, "llvm.fptosi.") ? LLVMFPToSI : LLVMFPToUI;
    return LLVMBuildCast(builder_before(call), opcode, LLVMGetOperand(call, 0), LLVMTypeOf(call),
                         "");
}

static Value conversion_through_int(Module module, Value call) {
    const char *name = calls(call, "llvm.fptosi.") ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    Value real = LLVMGetOperand(call, 0);
    Type types[] = {integer_type(32), LLVMTypeOf(real)};
    Value convert = LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)),
                                                types, COUNT_OF(types));
    Builder builder = builder_before(call);
    Value whole = LLVMBuildCall2(builder, LLVMGlobalGetValueType(convert), convert, &real, 1, "");
    return LLVMBuildTrunc(builder, whole, LLVMTypeOf(call), "");
}

/* A char or a short gets the low bits of an int, and image filters come to rely on it. */
void widen_conversions(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function) {
            Type type = LLVMTypeOf(call);
            if ((type == integer_type(8) || type == integer_type(16)) && saturates(call))
                replace_instruction(call, conversion_through_int(module, call));
        }
}

/* What is not yet known is left to the machine's own instruction. */
void settle_conversions(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function)
            if (saturates(call) && !LLVMIsAConstant(LLVMGetOperand(call, 0)))
                replace_instruction(call, plain_conversion(call));
}
