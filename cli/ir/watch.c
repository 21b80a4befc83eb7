/*
 * Reports the host's accesses to pinned and managed memory, so that the runtime can see them race
 * with a stream, migrate a page, or spin. Before each access that may reach such memory goes
 *
 *   if (address - __cusim_watched[0] < __cusim_watched[1])
 *       __cusim_host_access(address, bytes, how);
 */
#include "cli/ir/ir.h"

#include <string.h>

#define GUARD "cusim.watch"

enum { READS = 0, WRITES = 1, SYNCHRONISES = 2 };

bool shares_memory_with_device(Module module) {
    static const char *const sources[] = {"cudaMallocHost",    "cudaHostAlloc", "cudaHostRegister",
                                          "cudaMallocManaged", "cuMem",         "__cusim_managed"};
    EACH_FUNCTION(function, module)
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            if (is_named(function, sources[i]))
                return true;
    return false;
}

static Value load_watched(Builder builder, Value watched, unsigned index) {
    Value path[] = {integer(32, 0), integer(32, index)};
    Value field = LLVMConstInBoundsGEP2(LLVMGlobalGetValueType(watched), watched, path, 2);
    return LLVMBuildLoad2(builder, integer_type(64), field, "");
}

static void define_guard(Module module, Value guard) {
    LLVMSetLinkage(guard, LLVMInternalLinkage);
    LLVMAddAttributeAtIndex(guard, ITSELF, attribute("alwaysinline"));
    Value watched = LLVMAddGlobal(module, LLVMArrayType(integer_type(64), 2), "__cusim_watched");
    Value arguments[3];
    LLVMGetParams(guard, arguments);
    LLVMBasicBlockRef test = LLVMAppendBasicBlockInContext(context(), guard, "");
    LLVMBasicBlockRef hit = LLVMAppendBasicBlockInContext(context(), guard, "");
    LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context(), guard, "");
    Builder builder = LLVMCreateBuilderInContext(context());
    LLVMPositionBuilderAtEnd(builder, test);
    Value address = LLVMBuildPtrToInt(builder, arguments[0], integer_type(64), "");
    Value offset = LLVMBuildSub(builder, address, load_watched(builder, watched, 0), "");
    Value inside =
        LLVMBuildICmp(builder, LLVMIntULT, offset, load_watched(builder, watched, 1), "");
    LLVMBuildCondBr(builder, inside, hit, done);
    LLVMPositionBuilderAtEnd(builder, hit);
    Value call = call_function(builder, module, "__cusim_host_access",
                               LLVMVoidTypeInContext(context()), arguments, 3);
    const char *traits[] = {"cold", "nomerge", "nounwind"};
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        LLVMAddCallSiteAttribute(call, ITSELF, attribute(traits[i]));
    LLVMBuildBr(builder, done);
    LLVMPositionBuilderAtEnd(builder, done);
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
}

static void watch(Module module, Value access, unsigned operand, Value bytes, unsigned how) {
    Value pointer = LLVMGetOperand(access, operand), base = base_of(pointer);
    /* Locals and globals are shared only through cudaHostRegister, and are too many to watch. */
    bool is_private = LLVMIsAAllocaInst(base) || LLVMIsAGlobalValue(base);
    if ((is_private && !(how & SYNCHRONISES)) || LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)))
        return;
    Builder builder = builder_before(access);
    Value arguments[] = {pointer, LLVMBuildZExtOrBitCast(builder, bytes, integer_type(64), ""),
                         integer(32, how)};
    call_function(builder, module, GUARD, LLVMVoidTypeInContext(context()), arguments,
                  COUNT_OF(arguments));
}

static Value bytes_of(Module module, Value value) {
    uint64_t size = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), LLVMTypeOf(value));
    return integer(64, size);
}

static unsigned ordering_of(Value access) {
    bool plain = !LLVMGetVolatile(access) && LLVMGetOrdering(access) == LLVMAtomicOrderingNotAtomic;
    return plain ? 0 : SYNCHRONISES;
}

static bool compares_memory(Value instruction) {
    Value callee = callee_of(instruction);
    return callee && (!strcmp(name_of(callee), "memcmp") || !strcmp(name_of(callee), "bcmp"));
}

static void watch_instruction(Module module, Value at) {
    if (LLVMIsALoadInst(at)) {
        watch(module, at, 0, bytes_of(module, at), READS | ordering_of(at));
    } else if (LLVMIsAStoreInst(at)) {
        watch(module, at, 1, bytes_of(module, LLVMGetOperand(at, 0)), WRITES | ordering_of(at));
    } else if (LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at)) {
        watch(module, at, 0, bytes_of(module, LLVMGetOperand(at, 1)), WRITES | SYNCHRONISES);
    } else if (LLVMIsAMemIntrinsic(at)) {
        if (!LLVMIsAMemSetInst(at))
            watch(module, at, 1, LLVMGetOperand(at, 2), READS);
        watch(module, at, 0, LLVMGetOperand(at, 2), WRITES);
    } else if (compares_memory(at)) {
        watch(module, at, 0, LLVMGetOperand(at, 2), READS);
        watch(module, at, 1, LLVMGetOperand(at, 2), READS);
    }
}

void watch_accesses(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function)
            watch_instruction(module, instruction);
    Value guard = LLVMGetNamedFunction(module, GUARD);
    if (!guard)
        return;
    define_guard(module, guard);
    run_passes(module, NULL, "always-inline");
}
