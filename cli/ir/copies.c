/*
 * nvcc copies a float4, or any struct aligned beyond its fields, with accesses as wide as the
 * alignment. clang emits a memcpy, which LLVM would split by field: that gives other counters and
 * hides a misaligned pointer. So such copies become vector loads and stores first.
 *
 * A pointer has no type in LLVM. What is copied is read from the memcpy's type-based alias
 * information: !tbaa has the struct, and !tbaa.struct an (offset, size, tag) for each field. A tag
 * is (base type, accessed type, ...), and a type is (parent, size, name, ...).
 */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_ACCESS = 16, MOST_ELEMENTS = 4, LARGEST_COPY = 256 };

typedef struct SourceType {
    uint64_t size; /* 0 if it is not known */
    char name[32]; /* a struct's is mangled; a longer one is cut short */
} SourceType;

static Value node_operand(Value node, unsigned index) {
    return node && index < LLVMGetMDNodeNumOperands(node) ? LLVMGetOperand(node, index) : NULL;
}

static SourceType type_of_tag(Value tag) {
    Value node = node_operand(tag, 1), name = node_operand(node, 2);
    SourceType type = {0};
    unsigned length = 0;
    const char *text = name ? LLVMGetMDString(name, &length) : NULL;
    if (text) {
        type.size = LLVMConstIntGetZExtValue(node_operand(node, 1));
        memcpy(type.name, text, length < sizeof type.name ? length : sizeof type.name - 1);
    }
    return type;
}

static SourceType copied_type(Value copy) {
    return type_of_tag(LLVMGetMetadata(copy, metadata_kind("tbaa")));
}

static SourceType first_field(Value copy) {
    return type_of_tag(node_operand(LLVMGetMetadata(copy, metadata_kind("tbaa.struct")), 2));
}

/* Elements like the struct's own fields let SROA keep a copy in plain registers. */
static Type access_type(Value copy, unsigned width) {
    SourceType field = first_field(copy);
    if (field.size >= width || width < 2)
        return NULL;
    if (!field.size || width % field.size || width / field.size > MOST_ELEMENTS)
        return width >= 8 ? LLVMVectorType(integer_type(32), width / 4) : NULL;
    Type element = !strcmp(field.name, "float")    ? LLVMFloatTypeInContext(context())
                   : !strcmp(field.name, "double") ? LLVMDoubleTypeInContext(context())
                                                   : integer_type(8 * (unsigned)field.size);
    return LLVMVectorType(element, width / (unsigned)field.size);
}

/* CUDA's vectors of two and four are aligned to their size. */
static bool is_aligned_vector(SourceType type) {
    static const char *const families[] = {"char",     "short", "int",   "long",
                                           "longlong", "float", "double"};
    if (!starts_with(type.name, "_ZTS"))
        return false;
    const char *name = type.name + strspn(type.name, "_ZTS0123456789");
    name += *name == 'u';
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const char *count = starts_with(name, families[i]) ? name + strlen(families[i]) : "";
        if (!strcmp(count, "2") || !strcmp(count, "4"))
            return true;
    }
    return false;
}

static unsigned stated_alignment(Value copy, unsigned side) {
    LLVMAttributeRef align = LLVMGetCallSiteEnumAttribute(copy, side + 1, attribute_kind("align"));
    return align ? (unsigned)LLVMGetEnumAttributeValue(align) : 1;
}

/* Of a member, an element of an array or a global, clang states the alignment of its place. */
static bool states_alignment_of_type(Value pointer) {
    if (LLVMIsAAllocaInst(pointer))
        return LLVMGetTypeKind(LLVMGetAllocatedType(pointer)) == LLVMStructTypeKind;
    return !LLVMIsAConstant(pointer) &&
           !(LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) > 2);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* For *(Pack *)&array[i], clang states the alignment of the array, where nvcc trusts the cast. */
static uint64_t alignment_of_type(Value copy, uint64_t size) {
    SourceType type = copied_type(copy);
    if (!starts_with(type.name, "_ZTS")) /* no assignment, or one to or from a member */
        return 1;
    if (is_aligned_vector(type))
        return size;
    uint64_t alignment = UINT64_MAX;
    for (unsigned side = 0; side < 2; side++)
        if (states_alignment_of_type(LLVMGetOperand(copy, side)))
            alignment = least(alignment, stated_alignment(copy, side));
    return alignment == UINT64_MAX ? 1 : alignment;
}

static unsigned access_width(Value copy, uint64_t size) {
    uint64_t certain = least(stated_alignment(copy, 0), stated_alignment(copy, 1));
    uint64_t trusted = alignment_of_type(copy, size);
    return (unsigned)least(certain > trusted ? certain : trusted, WIDEST_ACCESS);
}

static Value piece_of(Builder builder, Value pointer, Type type, unsigned index) {
    Value offset = integer(64, index);
    return LLVMBuildInBoundsGEP2(builder, type, pointer, &offset, 1, "");
}

static void vectorise(Value copy) {
    Value to = LLVMGetOperand(copy, 0), from = LLVMGetOperand(copy, 1);
    Value length = LLVMGetOperand(copy, 2);
    if (!LLVMIsAConstantInt(length) ||
        (LLVMIsAAllocaInst(base_of(to)) && LLVMIsAAllocaInst(base_of(from))))
        return;
    uint64_t size = LLVMConstIntGetZExtValue(length);
    unsigned width = access_width(copy, size);
    Type type = size <= LARGEST_COPY && size % width == 0 ? access_type(copy, width) : NULL;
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
                vectorise(instruction);
}
