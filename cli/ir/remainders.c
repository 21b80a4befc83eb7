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

void keep_remainders(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
            if ((opcode != LLVMURem && opcode != LLVMSRem) ||
                LLVMTypeOf(instruction) != integer_type(32))
                continue;
            Value divisor = LLVMGetOperand(instruction, 1);
            if (!is_carried(divisor))
                continue;
            Builder builder = builder_before(instruction);
            Value copy = opaque_copy(builder, divisor);
            LLVMSetOperand(instruction, 1, if_constant(builder, divisor, divisor, copy));
        }
}
