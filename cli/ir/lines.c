/* Findings and counters name lines of the user's source, so a library's code takes the line that
 * calls it. Only a library's own kernels keep their files, for suppressions to go by. */
#include "cli/ir/ir.h"
#include "sim/base/users_file.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

typedef LLVMMetadataRef Metadata;

/* Emits .loc and .file without DWARF sections. The C API passes the value on but has no name. */
#define EMIT_DIRECTIVES_ONLY ((LLVMDWARFEmissionKind)(LLVMDWARFEmissionLineTablesOnly + 1))

char *source_path(Metadata scope) {
    Metadata file = LLVMDIScopeGetFile(scope);
    unsigned name_length = 0, directory_length = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    if (!directory_length || (name_length && *name == '/'))
        return format_text("%.*s", (int)name_length, name);
    return format_text("%.*s/%.*s", (int)directory_length, directory, (int)name_length, name);
}

typedef struct KnownFile {
    Metadata file;
    bool in_library;
    UT_hash_handle hh;
} KnownFile;

static KnownFile *known_files;

static bool is_library_scope(Metadata scope) {
    Metadata file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    if (!file)
        return true;
    KnownFile *known = NULL;
    HASH_FIND_PTR(known_files, &file, known);
    if (!known) {
        char *path = source_path(scope);
        known = allocate(1, sizeof *known);
        *known = (KnownFile){.file = file, .in_library = !is_users_file(path)};
        HASH_ADD_PTR(known_files, file, known);
        free(path);
    }
    return known->in_library;
}

bool is_library_function(Value function) {
    return is_library_scope(LLVMGetSubprogram(function));
}

/* The innermost of an instruction's inlined frames that is a line of the user's, or null. */
static Metadata user_frame(Value instruction) {
    Metadata frame = LLVMInstructionGetDebugLoc(instruction);
    while (frame &&
           (!LLVMDILocationGetLine(frame) || is_library_scope(LLVMDILocationGetScope(frame))))
        frame = LLVMDILocationGetInlinedAt(frame);
    return frame;
}

static Metadata location(unsigned line, unsigned column, Metadata scope, Metadata inlined_at) {
    return LLVMDIBuilderCreateDebugLocation(context(), line, column, scope, inlined_at);
}

/* An instruction that the optimiser merged from several lines takes the line before it. */
static void relocate_user_function(Value function) {
    Metadata latest = NULL;
    EACH_INSTRUCTION(instruction, function) {
        Metadata frame = user_frame(instruction);
        latest = frame ? frame : latest;
        LLVMInstructionSetDebugLoc(instruction, latest);
    }
}

static Metadata file_of(Metadata frame) {
    return LLVMDIScopeGetFile(LLVMDILocationGetScope(frame));
}

/* A library's kernel is a wrapper around an algorithm, which is the outermost frame in another
 * file. Null if the instruction has no line. */
static Metadata algorithm_frame(Value instruction) {
    Metadata algorithm = NULL, outer = NULL;
    for (Metadata frame = LLVMInstructionGetDebugLoc(instruction); frame;
         frame = LLVMDILocationGetInlinedAt(frame)) {
        if (!LLVMDILocationGetLine(frame))
            continue;
        if (outer && file_of(outer) != file_of(frame))
            algorithm = outer;
        outer = frame;
    }
    return algorithm ? algorithm : outer;
}

/* The user's functors that were inlined into a library's kernel keep their lines. */
static void relocate_library_function(Value function, LLVMDIBuilderRef builder, Metadata file) {
    const char *name = name_of(function);
    Metadata type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    Metadata scope = LLVMDIBuilderCreateFunction(builder, file, name, strlen(name), "", 0, file, 0,
                                                 type, false, true, 0, LLVMDIFlagZero, true);
    Metadata nowhere = location(0, 0, scope, NULL);
    LLVMSetSubprogram(function, scope);
    EACH_INSTRUCTION(instruction, function) {
        Metadata frame = user_frame(instruction);
        frame = frame ? frame : algorithm_frame(instruction);
        LLVMInstructionSetDebugLoc(instruction,
                                   frame ? location(LLVMDILocationGetLine(frame),
                                                    LLVMDILocationGetColumn(frame),
                                                    LLVMDILocationGetScope(frame), nowhere)
                                         : nowhere);
    }
}

static Metadata main_file(Module module) {
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu");
    if (!count)
        return NULL;
    Value units[count];
    LLVMGetNamedMetadataOperands(module, "llvm.dbg.cu", units);
    return LLVMDIScopeGetFile(LLVMValueAsMetadata(units[0]));
}

void keep_user_lines(Module module) {
    Metadata file = main_file(module);
    if (!file)
        return;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC_plus_plus, file, "", 0, true,
                                   "", 0, 0, "", 0, EMIT_DIRECTIVES_ONLY, 0, false, false, "", 0,
                                   "", 0);
    EACH_FUNCTION(function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (is_library_function(function))
            relocate_library_function(function, builder, file);
        else
            relocate_user_function(function);
    }
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
}
