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

/* LLVM 14 can print an initial value such as &table[2] only as an element of an array. */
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

/*
 * Before version 16, a widened number that is shifted by one less than its former width is
 * multiplied by a power of two that its type holds only as a negative number. No other product
 * with that number is ever written, so each is negated. Returns the line to use instead, or null.
 */
static char *negated_product(const char *line) {
    static const struct {
        const char *multiply, *factor, *negate;
    } faults[] = {
        {"\tmul.wide.s16 \t", ", -32768;", "neg.s32"},
        {"\tmul.wide.s32 \t", ", -2147483648;", "neg.s64"},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (!starts_with(line, faults[i].multiply) || !strstr(line, faults[i].factor))
            continue;
        const char *result = line + strlen(faults[i].multiply);
        int length = (int)strcspn(result, ",");
        return format_text("%s %s %.*s, %.*s;", line, faults[i].negate, length, result, length,
                           result);
    }
    return NULL;
}

static char *mend_widening_shifts(char *ptx) {
    Words lines = {0};
    for (char *rest = ptx, *line; (line = strsep(&rest, "\n"));) {
        char *mended = negated_product(line);
        words_adopt(&lines, mended ? mended : copy_text(line));
    }
    free(ptx);
    ptx = words_interleave(&lines, "\n");
    words_free(&lines);
    return ptx;
}

char *write_ptx(Module module, LLVMTargetMachineRef machine) {
    allow_negative_indices(module);
    wrap_pointer_variables(module);
    char *message = NULL;
    LLVMMemoryBufferRef buffer = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &message, &buffer))
        fatal("LLVM cannot write PTX: %s", message);
    char *ptx = format_text("%.*s", (int)LLVMGetBufferSize(buffer), LLVMGetBufferStart(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return LLVM_VERSION_MAJOR < 16 ? mend_widening_shifts(ptx) : ptx;
}
