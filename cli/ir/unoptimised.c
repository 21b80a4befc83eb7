/*
 * nvcc leaves host code unoptimised unless it is asked, so programs come to rely on what the
 * machine does where C++ leaves the result undefined. cusim optimises host code, and first writes
 * that behaviour out. cli/compiler/clang.c has the part that flags can do.
 */
#include "cli/ir/ir.h"

#include <string.h>

/* The jump back to the top of a `while`, a `do` or a `for` that has no increment. */
static bool repeats_uncounted_loop(Value instruction) {
    return LLVMIsABranchInst(instruction) &&
           LLVMGetMetadata(instruction, metadata_kind("llvm.loop")) &&
           !starts_with(LLVMGetBasicBlockName(LLVMGetInstructionParent(instruction)), "for.inc");
}

/* `while (!done) {}` must see what a callback or a kernel stores, volatile or not. */
static void reread_memory(Value jump) {
    Type type = LLVMFunctionType(LLVMVoidTypeInContext(context()), NULL, 0, false);
    Value barrier = inline_assembly(type, "", "~{memory}", true);
    LLVMBuildCall2(builder_before(jump), type, barrier, NULL, 0, "");
}

static bool is_shift(Value instruction) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
}

/* The processor takes the count modulo the width, so the mask costs nothing. */
static void wrap_count(Value shift) {
    Type type = LLVMTypeOf(shift);
    if (type != integer_type(32) && type != integer_type(64))
        return;
    Value mask = LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, false);
    LLVMSetOperand(shift, 1,
                   LLVMBuildAnd(builder_before(shift), LLVMGetOperand(shift, 1), mask, ""));
}

void keep_unoptimised_meaning(Module module) {
    EACH_FUNCTION(function, module) {
        if (is_library_function(function))
            continue;
        EACH_INSTRUCTION(instruction, function) {
            if (repeats_uncounted_loop(instruction))
                reread_memory(instruction);
            else if (is_shift(instruction))
                wrap_count(instruction);
            else if (callee_of(instruction)) /* what `new` returns holds bytes, not "undefined" */
                LLVMRemoveCallSiteEnumAttribute(instruction, ITSELF, attribute_kind("builtin"));
        }
    }
}
