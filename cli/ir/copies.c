/*
 * nvcc copies a float4, or any struct aligned beyond its fields, with accesses as wide as the
 * alignment. clang emits a memcpy, which LLVM would split by field: that gives other counters and
 * hides a misaligned pointer. So such copies become vector loads and stores first.
 */
#include "cli/ir/ir.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

enum { WIDEST_ACCESS = 16, MOST_ELEMENTS = 4, LARGEST_COPY = 256 };

static unsigned alignment_of_argument(Value call, unsigned index) {
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(call, index + 1, attribute_kind("align"));
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
}

/* The type that a pointer is known to point at, or null. */
static Type pointee(Value pointer) {
#if LLVM_VERSION_MAJOR < 15
    if (LLVMIsABitCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMGetElementType(LLVMTypeOf(pointer));
#else
    if (LLVMIsAAllocaInst(pointer))
        return LLVMGetAllocatedType(pointer);
    return LLVMIsAGetElementPtrInst(pointer) ? LLVMGetGEPSourceElementType(pointer) : NULL;
#endif
}

static Type first_field(Type type) {
    for (;;) {
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
            type = LLVMGetElementType(type);
        else if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type))
            type = LLVMStructGetTypeAtIndex(type, 0);
        else
            return type;
    }
}

/* Elements like the struct's own fields let SROA keep a copy in plain registers. */
static Type access_type(Module module, Value copy, unsigned width) {
    for (unsigned side = 0; side < 2; side++) {
        Type whole = pointee(LLVMGetOperand(copy, side));
        if (!whole || LLVMGetTypeKind(whole) != LLVMStructTypeKind)
            continue;
        Type field = first_field(whole);
        unsigned size = (unsigned)size_of(module, field);
        if (size >= width)
            return NULL;
        if (LLVMGetTypeKind(field) != LLVMFloatTypeKind &&
            LLVMGetTypeKind(field) != LLVMDoubleTypeKind)
            field = integer_type(8 * size);
        if (size && width % size == 0 && width / size <= MOST_ELEMENTS)
            return LLVMVectorType(field, width / size);
    }
    return width >= 8 ? LLVMVectorType(integer_type(32), width / 4) : NULL;
}

static Value piece_of(Builder builder, Value pointer, Type type, unsigned index) {
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    Value offset = integer(64, index);
    Value typed = LLVMBuildBitCast(builder, pointer, LLVMPointerType(type, space), "");
    return LLVMBuildInBoundsGEP2(builder, type, typed, &offset, 1, "");
}

/* CUDA's vectors of two and four are aligned to their size, which an LLVM type does not say. */
static bool is_aligned_vector(Type type) {
    static const char *const families[] = {"float", "double",   "int",
                                           "uint",  "longlong", "ulonglong"};
    const char *name =
        type && LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
    if (!name || strncmp(name, "struct.", 7) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        size_t length = strlen(families[i]);
        if (strncmp(name + 7, families[i], length) == 0 &&
            (strcmp(name + 7 + length, "2") == 0 || strcmp(name + 7 + length, "4") == 0))
            return true;
    }
    return false;
}

/* What one side of an assignment says of its type. A member may be aligned further by its place. */
static unsigned alignment_of_type(Value copy, unsigned side) {
    Value pointer = LLVMGetOperand(copy, side);
    if (LLVMIsABitCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    bool is_member = LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) > 2;
    return is_member || LLVMIsAConstant(pointer) ? 1 : alignment_of_argument(copy, side);
}

/*
 * The width of the accesses that a memcpy may be made of. For *(float4 *)&array[i], clang states
 * the alignment of the array, where nvcc trusts the cast. Both sides of an assignment have one
 * type.
 */
static unsigned access_width(Value copy, uint64_t size) {
    unsigned to = alignment_of_argument(copy, 0), from = alignment_of_argument(copy, 1);
    uint64_t width = to < from ? to : from;
    if (width >= 4 && LLVMGetMetadata(copy, metadata_kind("tbaa.struct"))) {
        for (unsigned side = 0; side < 2; side++)
            if (alignment_of_type(copy, side) > width)
                width = alignment_of_type(copy, side);
        if (is_aligned_vector(pointee(LLVMGetOperand(copy, 0))))
            width = size;
    }
    return width < WIDEST_ACCESS ? (unsigned)width : WIDEST_ACCESS;
}

static void vectorise(Module module, Value copy) {
    Value to = LLVMGetOperand(copy, 0), from = LLVMGetOperand(copy, 1);
    Value length = LLVMGetOperand(copy, 2);
    if (!LLVMIsAConstantInt(length) ||
        (LLVMIsAAllocaInst(base_of(to)) && LLVMIsAAllocaInst(base_of(from))))
        return;
    uint64_t size = LLVMConstIntGetZExtValue(length);
    unsigned width = access_width(copy, size);
    Type type = size <= LARGEST_COPY && size % width == 0 ? access_type(module, copy, width) : NULL;
    if (!type)
        return;

    for (unsigned side = 0; side < 2; side++) {
        Value variable = base_of(LLVMGetOperand(copy, side));
        if (LLVMIsAAllocaInst(variable) && LLVMGetAlignment(variable) < width)
            LLVMSetAlignment(variable, width);
    }
    bool is_volatile = !LLVMIsNull(LLVMGetOperand(copy, 3));
    Builder builder = builder_before(copy);
    Value pieces[LARGEST_COPY];
    unsigned count = (unsigned)size / width;
    for (unsigned i = 0; i < count; i++) {
        pieces[i] = LLVMBuildLoad2(builder, type, piece_of(builder, from, type, i), "");
        LLVMSetAlignment(pieces[i], width);
        LLVMSetVolatile(pieces[i], is_volatile);
    }
    for (unsigned i = 0; i < count; i++) {
        Value store = LLVMBuildStore(builder, pieces[i], piece_of(builder, to, type, i));
        LLVMSetAlignment(store, width);
        LLVMSetVolatile(store, is_volatile);
    }
    LLVMInstructionEraseFromParent(copy);
}

void vectorise_copies(Module module) {
    EACH_FUNCTION(function, module)
        EACH_INSTRUCTION(instruction, function)
            if (calls(instruction, "llvm.memcpy."))
                vectorise(module, instruction);
}
