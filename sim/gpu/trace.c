#include "sim/gpu/trace.h"

#include "sim/check/analysis/analysis.h"
#include "sim/record/sources.h"
#include "sim/wording/phrases.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

/* A block or a thread: coordinates, or its number with x varying fastest. */
typedef struct TracePosition {
    uint64_t at[3];
    bool is_number;
} TracePosition;

struct Tracer {
    TracePosition block_position, thread_position;
    const Program *quoted; /* the program whose lines `sources` holds */
    json_t *sources;       /* a record with a location for each instruction */

    const Launch *launch;
    uint64_t block, thread;
    const Instruction *told; /* the last of this basic block that has been accounted for */
    SourceLine line;         /* the last that was printed */
};

static bool take_char(const char **text, char wanted) {
    *text += strspn(*text, " ");
    if (**text != wanted)
        return false;
    *text += 1;
    return true;
}

static bool take_number(const char **text, uint64_t *number) {
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    *number = strtoull(*text, (char **)text, 10);
    return true;
}

static bool take_position(const char **text, TracePosition *position) {
    position->is_number = !take_char(text, '(');
    if (position->is_number)
        return take_number(text, &position->at[0]);
    for (size_t axis = 0; axis < COUNT_OF(position->at); axis++) {
        if ((axis && !take_char(text, ',')) || !take_number(text, &position->at[axis]))
            return false;
        if (take_char(text, ')'))
            return true;
    }
    return false;
}

/* UINT64_MAX if there is no such position. */
static uint64_t number_in(Dim3 size, const TracePosition *position) {
    const uint64_t *at = position->at;
    if (position->is_number)
        return at[0] < dim3_volume(size) ? at[0] : UINT64_MAX;
    bool inside = at[0] < size.x && at[1] < size.y && at[2] < size.z;
    return inside ? at[0] + size.x * (at[1] + size.y * at[2]) : UINT64_MAX;
}

Tracer *thread_tracer_create(const char *thread, Error *error) {
    Tracer tracer = {0};
    const char *text = thread;
    if (take_position(&text, &tracer.block_position) && take_char(&text, ',') &&
        take_position(&text, &tracer.thread_position) && take_char(&text, '\0'))
        return memcpy(allocate(1, sizeof tracer), &tracer, sizeof tracer);
    fail(error, "--trace takes a block and a thread, as in 3,17 or '(1,2),(0,5)', not '%s'",
         thread);
    return NULL;
}

void tracer_destroy(Tracer *tracer) {
    json_decref(tracer->sources);
    free(tracer);
}

static void quote_program(Tracer *tracer, const Program *program) {
    json_t *locations = json_array();
    EACH(instruction, program->code)
        json_array_append_new(locations, json_location(instruction->source));
    json_decref(tracer->sources);
    tracer->sources = json_pack("{s:o}", "locations", locations);
    tracer->quoted = program;
    char *directory = getcwd(NULL, 0);
    quote_sources(tracer->sources, directory ? directory : "", false);
    free(directory);
}

static void print_line(Tracer *tracer, const Instruction *instruction) {
    SourceLine source = instruction->source;
    if (!source.file || !source.line || instruction->opcode == OP_JUMP ||
        (source.line == tracer->line.line && source.file == tracer->line.file))
        return;
    tracer->line = source;
    const json_t *location = json_array_get(json_object_get(tracer->sources, "locations"),
                                            (size_t)(instruction - tracer->quoted->code.items));
    const char *text = quoted_line(tracer->sources, location);
    text = text ? text + strspn(text, " \t") : "";
    if (strcmp(text, "}") != 0)
        (void)fprintf(stderr, "%s:%u: %s\n", text_field(location, "file"), source.line, text);
}

/* A basic block runs from its start, so the lines that lead up to an event can be told then. */
static void catch_up(Tracer *tracer, const Instruction *instruction) {
    const Program *program = tracer->quoted;
    const Instruction *first =
        &program->code.items[program->basic_blocks.items[instruction->basic_block].first];
    for (const Instruction *next = tracer->told ? tracer->told + 1 : first; next <= instruction;
         next++)
        print_line(tracer, next);
    tracer->told = instruction;
}

/* GANG_LANES unless the thread is among these lanes. */
static unsigned traced_lane(const Tracer *tracer, const Gang *gang, const Lanes *lanes) {
    uint64_t lane = tracer->thread - gang->first_thread;
    return lane < GANG_LANES && lanes_has(lanes, (unsigned)lane) ? (unsigned)lane : GANG_LANES;
}

static void print_access(Tracer *tracer, const Access *access, bool before) {
    const Instruction *instruction = access->instruction;
    const Gang *gang = access->gang;
    unsigned lane = traced_lane(tracer, gang, &access->pattern->lanes);
    bool stores = instruction->opcode == OP_STORE;
    if (lane == GANG_LANES || before != stores || instruction->memory.call_frame)
        return;
    catch_up(tracer, instruction);
    int64_t offset = access->origin + access->pattern->offset[lane];
    unsigned size = instruction->memory.bytes;
    uint8_t bytes[MAX_ACCESS_BYTES];
    if (stores)
        stored_value(gang, instruction, lane, bytes);
    else if (instruction->opcode == OP_LOAD)
        memcpy(bytes, access->region->bytes + offset, size);
    else if (instruction->outputs)
        memcpy(bytes, lane_cell(gang, &instruction->out[0], lane), size);
    if (access->region->space == SPACE_LOCAL)
        offset -= (int64_t)lane * gang->block->stack_bytes;
    Phrase element = element_phrase(tracer->launch, access->region, offset, size);
    if (instruction->opcode != OP_ATOMIC)
        (void)fprintf(stderr, "    %s %s %s %s\n", access_verb(instruction),
                      value_phrase(bytes, size).text, stores ? "to" : "from", element.text);
    else
        (void)fprintf(stderr, "    %s %s%s%s\n", access_verb(instruction), element.text,
                      instruction->outputs ? ", which held " : "",
                      instruction->outputs ? value_phrase(bytes, size).text : "");
}

static void before_access(void *tracer, const Access *access) {
    print_access(tracer, access, true);
}

static void after_access(void *tracer, const Access *access) {
    print_access(tracer, access, false);
}

static void basic_block(void *state, const Gang *gang, const Instruction *terminator,
                        const Lanes *taken) {
    (void)taken;
    Tracer *tracer = state;
    if (traced_lane(tracer, gang, &gang->active) == GANG_LANES)
        return;
    catch_up(tracer, terminator);
    tracer->told = NULL;
}

static void *open_slot(void *tracer, const Block *block, ObserverHandle *handle) {
    (void)block, (void)handle;
    return tracer;
}

static bool begin_block(void *state, const Block *block) {
    const Tracer *tracer = state;
    return block->number == tracer->block;
}

Observer tracer_begin(Tracer *tracer, const Launch *launch) {
    static const ObserverCalls calls = {
        .open = open_slot,
        .begin_block = begin_block,
        .before_access = before_access,
        .after_access = after_access,
        .basic_block = basic_block,
    };
    if (tracer->quoted != launch->program)
        quote_program(tracer, launch->program);
    tracer->launch = launch;
    tracer->block = number_in(launch->grid, &tracer->block_position);
    tracer->thread = number_in(launch->block, &tracer->thread_position);
    tracer->told = NULL;
    tracer->line = (SourceLine){0};
    char *kernel = readable_name(launch->program->name);
    Phrase thread = phrase("this launch has no such thread");
    if (tracer->block != UINT64_MAX && tracer->thread != UINT64_MAX)
        thread = thread_phrase(launch, dim3_at(launch->grid, tracer->block),
                               dim3_at(launch->block, tracer->thread));
    (void)fprintf(stderr, "cusim: trace of kernel %s: %s\n", kernel, thread.text);
    free(kernel);
    return (Observer){&calls, tracer};
}
