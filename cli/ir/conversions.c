/*
 * Conversions of a real number to an integer that cannot hold it, as in `int best = INFINITY`. To
 * LLVM the result is poison, and it deletes whatever depends on it; nvcc and gcc give a number. So
 * clang is told to emit saturating conversions, and these steps make them the machine's own.
 */
#include "cli/ir/ir.h"

#include <stdlib.h>

static bool is_signed(Value call) {
    return calls(call, "llvm.fptosi.sat.");
}

static bool saturates(Value instruction) {
    return is_signed(instruction) || calls(instruction, "llvm.fptoui.sat.");
}

static Value conversion_through_int(Value call) {
    Builder builder = builder_before(call);
    Value real = LLVMGetOperand(call, 0);
    Value whole = call_intrinsic(builder, is_signed(call) ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                                 (Type[]){integer_type(32), LLVMTypeOf(real)}, 2, real);
    return LLVMBuildTrunc(builder, whole, LLVMTypeOf(call), "");
}

/* A char or a short gets the low bits of an int, and image filters come to rely on it. */
void widen_conversions(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function) {
            Type type = LLVMTypeOf(call);
            if ((type == integer_type(8) || type == integer_type(16)) && saturates(call))
                replace_instruction(call, conversion_through_int(call));
        }
}

/* As with gcc, a constant saturates, and any other value gets what the processor makes of it. */
void convert_as_host(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function) {
            if (!saturates(call) || LLVMIsAConstant(LLVMGetOperand(call, 0)))
                continue;
            Builder builder = builder_before(call);
            Value real = LLVMGetOperand(call, 0);
            Value plain = LLVMBuildCast(builder, is_signed(call) ? LLVMFPToSI : LLVMFPToUI, real,
                                        LLVMTypeOf(call), "");
            Value saturated = LLVMInstructionClone(call);
            LLVMInsertIntoBuilder(builder, saturated);
            replace_instruction(call, if_constant(builder, real, saturated, plain));
        }
}

/* PTX's cvt saturates too. As assembly, it is safe from a back end that takes it for C's. */
static void convert_by_instruction(Value call) {
    Value real = LLVMGetOperand(call, 0);
    bool single = LLVMTypeOf(real) == LLVMFloatTypeInContext(context());
    bool wide = LLVMTypeOf(call) == integer_type(64);
    if ((!single && LLVMTypeOf(real) != LLVMDoubleTypeInContext(context())) ||
        (!wide && LLVMTypeOf(call) != integer_type(32)))
        return;
    char *text = format_text("cvt.rzi.%c%d.f%d $0, $1;", is_signed(call) ? 's' : 'u',
                             wide ? 64 : 32, single ? 32 : 64);
    const char constraints[] = {'=', wide ? 'l' : 'r', ',', single ? 'f' : 'd', '\0'};
    Type signature = LLVMGetCalledFunctionType(call);
    Value result =
        LLVMBuildCall2(builder_before(call), signature,
                       inline_assembly(signature, text, constraints, false), &real, 1, "");
    make_pure(result);
    replace_instruction(call, result);
    free(text);
}

void convert_as_device(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function)
            if (saturates(call))
                convert_by_instruction(call);
}
