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
    Type type = LLVMTypeOf(operand), word = integer_type(64);
    Value key = LLVMConstBitCast(shadow, byte_pointer());
    Value home = call_function(builder, module, "__cusim_managed", byte_pointer(), &key, 1);
    Value offset = LLVMConstSub(LLVMBuildPointerCast(builder, operand, word, ""),
                                LLVMConstPtrToInt(shadow, word));
    Value address = LLVMBuildGEP2(builder, integer_type(8), home, &offset, 1, "");
    return LLVMBuildPointerCast(builder, address, type, "");
}

static bool points_into_managed(Value constant, const Words *names) {
    if (managed_base(constant, names))
        return true;
    bool aggregate = LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant);
    for (int i = 0; aggregate && i < LLVMGetNumOperands(constant); i++)
        if (points_into_managed(LLVMGetOperand(constant, (unsigned)i), names))
            return true;
    return false;
}

/* clang keeps the initial value of a local array or structure in a global of this name. */
static bool is_local_initialiser(Value global) {
    return !strncmp(name_of(global), "__const.", strlen("__const."));
}

static void store_addresses(Module module, Builder builder, Value place, Value constant,
                            const Words *names) {
    Value shadow = managed_base(constant, names);
    if (shadow) {
        LLVMBuildStore(builder, redirected(module, builder, constant, shadow), place);
        return;
    }
    for (unsigned i = 0;
         points_into_managed(constant, names) && i < (unsigned)LLVMGetNumOperands(constant); i++) {
        Value path[] = {integer(32, 0), integer(32, i)};
        store_addresses(module, builder,
                        LLVMBuildGEP2(builder, LLVMTypeOf(constant), place, path, 2, ""),
                        LLVMGetOperand(constant, i), names);
    }
}

static void mend_initialiser(Module module, Value user, Value operand, const Words *names) {
    Value global = LLVMIsAConstant(operand) ? LLVMIsAGlobalVariable(base_of(operand)) : NULL;
    if (!global || !is_local_initialiser(global) ||
        !points_into_managed(LLVMGetInitializer(global), names))
        return;
    LLVMSetGlobalConstant(global, false);
    store_addresses(module, builder_before(user), global, LLVMGetInitializer(global), names);
}

static void redirect_operands(Module module, Value instruction, const Words *names) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        mend_initialiser(module, instruction, operand, names);
        Value shadow = managed_base(operand, names);
        if (!shadow)
            continue;
        Value place = LLVMIsAPHINode(instruction)
                          ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i))
                          : instruction;
        LLVMSetOperand(instruction, i, redirected(module, builder_before(place), operand, shadow));
    }
}

/* The address is known only once the runtime has started. */
static void refuse_static_addresses(Module module, const Words *names) {
    EACH_GLOBAL(global, module) {
        Value initial = LLVMGetInitializer(global);
        if (initial && strncmp(name_of(global), "llvm.", 5) != 0 && !is_local_initialiser(global) &&
            points_into_managed(initial, names))
            fatal(
                "the initial value of '%s' is the address of a __managed__ variable, which is not "
                "a constant; assign it in a function",
                name_of(global));
    }
}

void redirect_managed_variables(Module module, const Words *names) {
    if (!names->count)
        return;
    refuse_static_addresses(module, names);
    EACH_FUNCTION(function, module)
        if (!is_named(function, "__cuda_register_globals"))
            EACH_INSTRUCTION(instruction, function)
                redirect_operands(module, instruction, names);
}
