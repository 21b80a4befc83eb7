/*
 * `t % (2 * step)` in a loop that doubles `step` is the textbooks' example of slow code. nvcc
 * divides there. LLVM sees a power of two and masks, which would take the lesson away; so a divisor
 * that a loop carries is hidden from the optimiser, unless unrolling makes it a constant.
 */
#include "cli/ir/ir.h"

static bool is_carried(Value divisor) {
    while (LLVMIsACastInst(divisor) || LLVMIsABinaryOperator(divisor)) {
        Value first = LLVMGetOperand(divisor, 0);
        if (LLVMIsAConstant(first) && LLVMGetInstructionOpcode(divisor) != LLVMMul)
            return false; /* nvcc too knows what 1 << n is */
        divisor = LLVMIsAConstant(first) ? LLVMGetOperand(divisor, 1) : first;
    }
    return LLVMIsAPHINode(divisor);
}

static Value opaque_copy(Builder builder, Value word) {
    Type type = LLVMTypeOf(word), signature = LLVMFunctionType(type, &type, 1, false);
    Value copy =
        LLVMBuildCall2(builder, signature,
                       inline_assembly(signature, "mov.b32 $0, $1;", "=r,r", false), &word, 1, "");
    make_pure(copy);
    return if_constant(builder, word, word, copy);
}

void keep_remainders(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if ((opcode != LLVMURem && opcode != LLVMSRem) ||
                LLVMTypeOf(instruction) != integer_type(32))
                continue;
            Value divisor = LLVMGetOperand(instruction, 1);
            if (is_carried(divisor))
                LLVMSetOperand(instruction, 1, opaque_copy(builder_before(instruction), divisor));
        }
}
