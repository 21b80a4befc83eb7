/*
 * clang knows nothing of __managed__, so the header makes it a __device__ variable in a section of
 * its own. The host's copy then only names the variable, and the runtime says where it is.
 */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>

#define MANAGED_SECTION "cusim.managed"

Words take_managed_variables(Module module) {
    Words names = {0};
    EACH_GLOBAL(global, module) {
        const char *section = LLVMGetSection(global);
        if (!section || strcmp(section, MANAGED_SECTION) != 0)
            continue;
        LLVMSetSection(global, "");
        words_add(&names, name_of(global));
    }
    return names;
}

/* The managed variable into which a constant points, or null. */
static Value managed_base(Value operand, const Words *names) {
    if (LLVMIsAConstantExpr(operand) && LLVMGetConstOpcode(operand) == LLVMPtrToInt)
        operand = LLVMGetOperand(operand, 0);
    Value base = LLVMIsAConstant(operand) ? LLVMIsAGlobalVariable(base_of(operand)) : NULL;
    return base && words_contain(names, name_of(base)) ? base : NULL;
}

static Value redirected(Module module, Builder builder, Value operand, Value shadow) {
    Type type = LLVMTypeOf(operand), word = LLVMInt64Type();
    Value key = LLVMConstBitCast(shadow, byte_pointer());
    Value home = call_function(builder, module, "__cusim_managed", byte_pointer(), &key, 1);
    Value offset = LLVMConstSub(LLVMBuildPointerCast(builder, operand, word, ""),
                                LLVMConstPtrToInt(shadow, word));
    Value address = LLVMBuildGEP2(builder, LLVMInt8Type(), home, &offset, 1, "");
    return LLVMBuildPointerCast(builder, address, type, "");
}

static void redirect_operands(Module module, Value instruction, const Words *names) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        Value shadow = managed_base(operand, names);
        if (!shadow)
            continue;
        Value place = LLVMIsAPHINode(instruction)
                          ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i))
                          : instruction;
        LLVMSetOperand(instruction, i, redirected(module, builder_before(place), operand, shadow));
    }
}

void redirect_managed_variables(Module module, const Words *names) {
    if (!names->count)
        return;
    EACH_FUNCTION(function, module)
        if (!is_named(function, "__cuda_register_globals"))
            EACH_INSTRUCTION(instruction, function)
                redirect_operands(module, instruction, names);
}
