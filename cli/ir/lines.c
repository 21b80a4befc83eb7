/* Findings and counters name lines of the user's source, so no PTX line may lie in a library. */
#include "cli/ir/ir.h"

#include <stdlib.h>
#include <string.h>
#include <uthash.h>

typedef LLVMMetadataRef Metadata;

/* Emits .loc and .file without DWARF sections. The C API passes the value on but has no name. */
#define EMIT_DIRECTIVES_ONLY ((LLVMDWARFEmissionKind)(LLVMDWARFEmissionLineTablesOnly + 1))

typedef struct KnownFile {
    Metadata file;
    bool in_library;
    UT_hash_handle hh;
} KnownFile;

static Words library_directories;
static KnownFile *known_files;

void add_library_directory(const char *directory) {
    char *real = realpath(directory, NULL);
    if (real)
        words_adopt(&library_directories, format_text("%s/", real));
    free(real);
}

char *source_path(Metadata scope) {
    Metadata file = LLVMDIScopeGetFile(scope);
    unsigned name_length = 0, directory_length = 0;
    const char *name = LLVMDIFileGetFilename(file, &name_length);
    const char *directory = LLVMDIFileGetDirectory(file, &directory_length);
    if (!directory_length || (name_length && *name == '/'))
        return format_text("%.*s", (int)name_length, name);
    return format_text("%.*s/%.*s", (int)directory_length, directory, (int)name_length, name);
}

static bool lies_in_library(Metadata scope) {
    char *path = source_path(scope);
    char *real = realpath(path, NULL);
    bool found = false;
    EACH(directory, library_directories)
        found |= real && strncmp(real, *directory, strlen(*directory)) == 0;
    free(real);
    free(path);
    return found;
}

static bool is_library_scope(Metadata scope) {
    Metadata file = scope ? LLVMDIScopeGetFile(scope) : NULL;
    if (!file)
        return true;
    KnownFile *known = NULL;
    HASH_FIND_PTR(known_files, &file, known);
    if (!known) {
        known = allocate(1, sizeof *known);
        *known = (KnownFile){.file = file, .in_library = lies_in_library(scope)};
        HASH_ADD_PTR(known_files, file, known);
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

/* A library's kernel is all line 0, but for the user's functors that were inlined into it. */
static void relocate_library_function(Value function, LLVMDIBuilderRef builder, Metadata file) {
    const char *name = name_of(function);
    Metadata type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    Metadata scope = LLVMDIBuilderCreateFunction(builder, file, name, strlen(name), "", 0, file, 0,
                                                 type, false, true, 0, LLVMDIFlagZero, true);
    Metadata nowhere = location(0, 0, scope, NULL);
    LLVMSetSubprogram(function, scope);
    EACH_INSTRUCTION(instruction, function) {
        Metadata frame = user_frame(instruction);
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
