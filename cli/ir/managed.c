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

static bool is_aggregate(Value constant) {
    return LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant);
}

/* Whether a constant is, holds or is computed from the address of a managed variable. */
static bool mentions_managed(Value constant, const Words *names) {
    if (LLVMIsAGlobalVariable(constant))
        return words_contain(names, name_of(constant));
    bool has_parts = LLVMIsAConstantExpr(constant) || is_aggregate(constant);
    for (int i = 0; has_parts && i < LLVMGetNumOperands(constant); i++)
        if (mentions_managed(LLVMGetOperand(constant, (unsigned)i), names))
            return true;
    return false;
}

static Value storage_of(Module module, Builder builder, Value shadow) {
    Value key = LLVMConstBitCast(shadow, byte_pointer());
    Value home = call_function(builder, module, "__cusim_managed", byte_pointer(), &key, 1);
    return LLVMBuildPointerCast(builder, home, LLVMTypeOf(shadow), "");
}

/* Instructions that compute what a constant does, from where the managed variables really are. */
static Value redirected(Module module, Builder builder, Value constant, const Words *names) {
    if (!mentions_managed(constant, names))
        return constant;
    if (LLVMIsAGlobalVariable(constant))
        return storage_of(module, builder, constant);
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    Value parts[count];
    for (unsigned i = 0; i < count; i++)
        parts[i] = redirected(module, builder, LLVMGetOperand(constant, i), names);
    if (is_aggregate(constant)) {
        Value whole = LLVMConstNull(LLVMTypeOf(constant));
        for (unsigned i = 0; i < count; i++)
            whole = LLVMBuildInsertValue(builder, whole, parts[i], i, "");
        return whole;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), parts[0], parts + 1,
                             count - 1, "");
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(constant), parts[0], parts[1], "");
    if (opcode == LLVMSelect)
        return LLVMBuildSelect(builder, parts[0], parts[1], parts[2], "");
    return count == 1 ? LLVMBuildCast(builder, opcode, parts[0], LLVMTypeOf(constant), "")
                      : LLVMBuildBinOp(builder, opcode, parts[0], parts[1], "");
}

/* clang keeps the initial value of a local array, structure or list in a private global. */
static bool is_local_initialiser(Value global) {
    return LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

static void mend_initialiser(Module module, Builder builder, Value operand, const Words *names) {
    Value global = LLVMIsAGlobalVariable(base_of(operand));
    if (!global || !is_local_initialiser(global) ||
        !mentions_managed(LLVMGetInitializer(global), names))
        return;
    LLVMSetGlobalConstant(global, false);
    LLVMBuildStore(builder, redirected(module, builder, LLVMGetInitializer(global), names), global);
}

static void redirect_operands(Module module, Value instruction, const Words *names) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (!operand || !LLVMIsAConstant(operand))
            continue;
        Value place = LLVMIsAPHINode(instruction)
                          ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i))
                          : instruction;
        mend_initialiser(module, builder_before(place), operand, names);
        LLVMSetOperand(instruction, i, redirected(module, builder_before(place), operand, names));
    }
}

/* The address is known only once the runtime has started. */
static void refuse_static_addresses(Module module, const Words *names) {
    EACH_GLOBAL(global, module) {
        Value initial = LLVMGetInitializer(global);
        if (initial && strncmp(name_of(global), "llvm.", 5) != 0 && !is_local_initialiser(global) &&
            mentions_managed(initial, names))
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
