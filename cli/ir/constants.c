/* LLVM folds arithmetic on a global's address into constants, which no instruction can stand in. */
#include "cli/ir/ir.h"

static bool is_aggregate(Value constant) {
    return LLVMIsAConstantArray(constant) || LLVMIsAConstantStruct(constant);
}

bool mentions(Value constant, const Words *names) {
    if (LLVMIsAGlobalVariable(constant))
        return words_contain(names, name_of(constant));
    bool has_parts = LLVMIsAConstantExpr(constant) || is_aggregate(constant);
    for (int i = 0; has_parts && i < LLVMGetNumOperands(constant); i++)
        if (mentions(LLVMGetOperand(constant, (unsigned)i), names))
            return true;
    return false;
}

static Value rebuild_expression(Builder builder, Value constant, Value *parts, unsigned count) {
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    switch (opcode) {
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), parts[0], parts + 1,
                             count - 1, "");
    case LLVMAddrSpaceCast:
        return LLVMBuildPointerCast(builder, parts[0], LLVMTypeOf(constant), "");
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(constant), parts[0], parts[1], "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, parts[0], parts[1], parts[2], "");
    default:
        return count == 1 ? LLVMBuildCast(builder, opcode, parts[0], LLVMTypeOf(constant), "")
                          : LLVMBuildBinOp(builder, opcode, parts[0], parts[1], "");
    }
}

Value relocated(Builder builder, Value constant, const IrRelocation *relocation) {
    if (!mentions(constant, relocation->names))
        return constant;
    if (LLVMIsAGlobalVariable(constant))
        return relocation->address_of(builder, constant);
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    Value parts[count];
    for (unsigned i = 0; i < count; i++)
        parts[i] = relocated(builder, LLVMGetOperand(constant, i), relocation);
    if (!is_aggregate(constant))
        return rebuild_expression(builder, constant, parts, count);
    Value whole = LLVMConstNull(LLVMTypeOf(constant));
    for (unsigned i = 0; i < count; i++)
        whole = LLVMBuildInsertValue(builder, whole, parts[i], i, "");
    return whole;
}

void relocate_operands(Value instruction, const IrRelocation *relocation) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (!mentions(operand, relocation->names))
            continue;
        Value place = LLVMIsAPHINode(instruction)
                          ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, i))
                          : instruction;
        LLVMSetOperand(instruction, i, relocated(builder_before(place), operand, relocation));
    }
}
