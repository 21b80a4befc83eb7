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
        if (!is_in_section(global, MANAGED_SECTION))
            continue;
        LLVMSetSection(global, "");
        words_add(&names, name_of(global));
    }
    return names;
}

static Value storage_of(Builder builder, Value shadow) {
    return call_function(builder, LLVMGetGlobalParent(shadow), "__cusim_managed", pointer_type(),
                         &shadow, 1);
}

/* clang keeps the initial value of a local array, structure or list in a private global. */
static bool is_local_initialiser(Value global) {
    return LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

static void rewrite_initialisers(Value instruction, const IrRelocation *relocation) {
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        Value global = LLVMIsAGlobalVariable(base_of(LLVMGetOperand(instruction, (unsigned)i)));
        if (!global || !is_local_initialiser(global) ||
            !mentions(LLVMGetInitializer(global), relocation->names))
            continue;
        Builder builder = builder_before(instruction);
        LLVMSetGlobalConstant(global, false);
        LLVMBuildStore(builder, relocated(builder, LLVMGetInitializer(global), relocation), global);
    }
}

/* The address is known only once the runtime has started. */
static void refuse_static_addresses(Module module, const Words *names) {
    EACH_GLOBAL(global, module) {
        Value initial = LLVMGetInitializer(global);
        if (initial && strncmp(name_of(global), "llvm.", 5) != 0 && !is_local_initialiser(global) &&
            mentions(initial, names))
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
    const IrRelocation relocation = {names, storage_of};
    EACH_FUNCTION(function, module) {
        if (is_named(function, "__cuda_register_globals"))
            continue;
        EACH_INSTRUCTION(instruction, function) {
            rewrite_initialisers(instruction, &relocation);
            relocate_operands(instruction, &relocation);
        }
    }
}
