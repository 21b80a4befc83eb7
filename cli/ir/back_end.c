/* Has LLVM write PTX, and steers it around the faults of its back end. */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>

/*
 * The back end takes the index of an `inbounds` address to be positive, and so moves a constant
 * out of a sum that wraps: p[(int)(u + 0x7fffffff)] would lie four gigabytes off.
 */
static void allow_negative_indices(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function)
            if (LLVMIsAGetElementPtrInst(instruction))
                LLVMSetIsInBounds(instruction, false);
}

#if LLVM_VERSION_MAJOR >= 22
static bool is_sum_or_product(Value value) {
    LLVMOpcode opcode = LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : LLVMRet;
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul || opcode == LLVMShl;
}

/* The depth only bounds the work. */
static void freeze_what_may_wrap(Value user, unsigned depth) {
    for (unsigned i = 0; depth && i < (unsigned)LLVMGetNumOperands(user); i++) {
        Value operand = LLVMGetOperand(user, i);
        if (is_sum_or_product(operand) && LLVMGetNSW(operand))
            freeze_what_may_wrap(operand, depth - 1);
        else if (is_sum_or_product(operand))
            LLVMSetOperand(user, i, LLVMBuildFreeze(builder_before(user), operand, ""));
    }
}

/*
 * Its strength reduction also puts p[(int)(u + 1)] one element after p[(int)u], although the sum
 * may wrap between them. It does not look into a frozen value.
 */
static void hide_wrapping_indices(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function)
            if (LLVMIsASExtInst(instruction))
                freeze_what_may_wrap(instruction, 8);
}
#endif

/* Older versions can print an initial value such as &table[2] only as an element of an array. */
static void wrap_pointer_variables(Module module) {
    for (Value global = LLVMGetFirstGlobal(module), next; global; global = next) {
        next = LLVMGetNextGlobal(global);
        Value initial = LLVMGetInitializer(global);
        if (!initial || !LLVMIsAConstantExpr(initial))
            continue;
        Value array = LLVMConstArray(LLVMTypeOf(initial), &initial, 1);
        unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(global));
        replace_global(global, LLVMTypeOf(array), space, array);
    }
}

/* The optimiser can split a variable into its bit-fields, and PTX has no type such as .u24. */
static void widen_odd_variables(Module module) {
    for (Value global = LLVMGetFirstGlobal(module), next; global; global = next) {
        next = LLVMGetNextGlobal(global);
        Value initial = LLVMGetInitializer(global);
        if (!initial || LLVMGetTypeKind(LLVMTypeOf(initial)) != LLVMIntegerTypeKind)
            continue;
        unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(initial));
        unsigned room = 8 * (unsigned)size_of(module, LLVMTypeOf(initial));
        if (bits == room || bits == 1 || bits > 64)
            continue;
        initial = LLVMIsAConstantInt(initial) ? integer(room, LLVMConstIntGetZExtValue(initial))
                                              : LLVMGetUndef(integer_type(room));
        replace_global(global, integer_type(room), LLVMGetPointerAddressSpace(LLVMTypeOf(global)),
                       initial);
    }
}

/* The back end may set a sign with abs and neg, which are arithmetic and so change a NaN. */
static void copy_signs_as_bits(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(call, function) {
            bool single = calls(call, "llvm.copysign.f32");
            if (!single && !calls(call, "llvm.copysign.f64"))
                continue;
            Type signature = LLVMGetCalledFunctionType(call);
            Value assembly = inline_assembly(
                signature, single ? "copysign.f32 $0, $2, $1;" : "copysign.f64 $0, $2, $1;",
                single ? "=f,f,f" : "=d,d,d", false);
            Value inputs[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1)};
            replace_instruction(
                call, LLVMBuildCall2(builder_before(call), signature, assembly, inputs, 2, ""));
        }
}

/* It makes plain arithmetic of an atomic that it knows to be on local memory, where a GPU faults.
 */
static void hide_local_atomics(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(atomic, function) {
            if (!LLVMIsAAtomicRMWInst(atomic) && !LLVMIsAAtomicCmpXchgInst(atomic))
                continue;
            Value address = LLVMGetOperand(atomic, 0);
            if (!LLVMIsAAllocaInst(base_of(address)))
                continue;
            Type type = LLVMTypeOf(address), signature = LLVMFunctionType(type, &type, 1, false);
            Value copy = inline_assembly(signature, "mov.u64 $0, $1;", "=l,l", false);
            LLVMSetOperand(
                atomic, 0,
                LLVMBuildCall2(builder_before(atomic), signature, copy, &address, 1, ""));
        }
}

/* Each of the following returns the PTX to use instead of a line, or null. */

/*
 * Before version 16, a widened number that is shifted by one less than its former width is
 * multiplied by a power of two that its type holds only as a negative number. No other product
 * with that number is ever written, so each is negated.
 */
static char *negated_product(const char *line) {
    static const struct {
        const char *multiply, *factor, *negate;
    } faults[] = {
        {"\tmul.wide.s16 \t", ", -32768;", "neg.s32"},
        {"\tmul.wide.s32 \t", ", -2147483648;", "neg.s64"},
    };

    for (size_t i = 0; i < COUNT_OF(faults) && LLVM_VERSION_MAJOR < 16; i++) {
        if (!starts_with(line, faults[i].multiply) || !strstr(line, faults[i].factor))
            continue;
        const char *result = line + strlen(faults[i].multiply);
        int length = (int)strcspn(result, ",");
        return format_text("%s %s %.*s, %.*s;", line, faults[i].negate, length, result, length,
                           result);
    }
    return NULL;
}

/* LLVM 15 rotates 64 bits by a count that it has not reduced modulo 64. */
static char *reduced_rotation(const char *line) {
    const char *count = strrchr(line, ',');
    if (!count || !starts_with(count, ", %r"))
        return NULL;
    if (starts_with(line, "\tsub.u32 \t%amt2, 64,"))
        return copy_text("\tsub.u32 \t%amt2, 64, %amt2;");
    if (!starts_with(line, "\tshl.b64 \t%lhs,") && !starts_with(line, "\tshr.b64 \t%lhs,"))
        return NULL;
    return format_text("\tand.b32 %%amt2%.*s, 63; %.*s, %%amt2;", (int)strcspn(count, ";"), count,
                       (int)(count - line), line);
}

/*
 * It also takes `x >> 60 & 0xff` for an unsigned field, though the upper half is copies of a sign.
 * After an unsigned shift such a mask would have been dropped.
 */
static char *signed_field(const char *line) {
    static const char extract[] = "\tbfe.u64 \t";
    if (!starts_with(line, extract))
        return NULL;
    const char *result = line + strlen(extract);
    int length = (int)strcspn(result, ",");
    char *rest = NULL;
    unsigned long start = strtoul(strchr(result + length + 1, ',') + 1, &rest, 10);
    unsigned long bits = strtoul(rest + 1, NULL, 10);
    if (start + bits <= 64)
        return NULL;
    return format_text("\tbfe.s64 %s and.b64 %.*s, %.*s, %#llx;", result, length, result, length,
                       result, ~0ULL >> (64 - bits));
}

/* What the program wrote itself stays as it is. */
static char *mend_lines(char *ptx) {
    static char *(*const mends[])(const char *) = {negated_product, reduced_rotation, signed_field};
    Words lines = {0};
    bool written_by_llvm = true;
    for (char *rest = ptx, *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, " inline asm"))
            written_by_llvm = !starts_with(line, "\t// begin");
        char *mended = NULL;
        for (size_t i = 0; i < COUNT_OF(mends) && written_by_llvm && !mended; i++)
            mended = mends[i](line);
        words_adopt(&lines, mended ? mended : copy_text(line));
    }
    free(ptx);
    ptx = words_interleave(&lines, "\n");
    words_free(&lines);
    return ptx;
}

char *write_ptx(Module module, LLVMTargetMachineRef machine) {
    allow_negative_indices(module);
#if LLVM_VERSION_MAJOR >= 22
    hide_wrapping_indices(module);
#endif
    wrap_pointer_variables(module);
    widen_odd_variables(module);
    copy_signs_as_bits(module);
    hide_local_atomics(module);
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer))
        fatal("LLVM cannot write PTX: %s", message);
    char *ptx = format_text("%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return mend_lines(ptx);
}
