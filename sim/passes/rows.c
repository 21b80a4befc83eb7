/*
 * Gives each register a row of a gang's register file. Registers whose lives do not overlap share
 * a row, which keeps the file within the host's first-level cache.
 */
#include "sim/passes/flow.h"

#include <stdlib.h>

/* Rows a multiple of 4 KB apart would look like one address to the host's store buffer. */
enum { ROW_PADDING = 64, UNUSED = -1 };

/* What a GPU thread needs beyond its live values, and the least and most that it is given. */
enum { SPARE_REGISTERS = 6, MIN_REGISTERS = 16, MAX_REGISTERS = 255 };

/*
 * Rows are shared only within a class. A temporary's row is its own in every lane, so writing it
 * needs no mask; no temporary outlives a basic block, so all functions share theirs.
 */
typedef enum RowClass {
    KEPT32,
    KEPT64,
    TEMPORARY32,
    TEMPORARY64,
    UNIFORM32,
    UNIFORM64,
    ROW_CLASSES,
} RowClass;

/* In half steps: an instruction reads at 2n and writes at 2n + 1. */
typedef struct Life {
    int64_t start, end;
    uint32_t reg;
    bool crosses_blocks;
} Life;

typedef struct Row {
    uint32_t offset;
    int64_t busy_until;
} Row;

typedef struct RegisterFile {
    Program *program;
    VECTOR(Row) rows[ROW_CLASSES];
} RegisterFile;

static void extend(Life *life, int64_t time) {
    if (life->start == UNUSED)
        life->start = time;
    life->end = time;
}

static void extend_all(const Function *function, Life *lives, RegisterSet live, int64_t time) {
    EACH_REGISTER(reg, live, function) {
        extend(&lives[reg], time);
        lives[reg].crosses_blocks = true;
    }
}

static Life *find_lives(const Function *function) {
    Life *lives = arena_allocate(function->arena, function->registers.count, sizeof *lives);
    for (uint32_t reg = 0; reg < function->registers.count; reg++)
        lives[reg] = (Life){.start = UNUSED, .reg = reg};
    int64_t time = 0;
    EACH(node, function->nodes) {
        extend_all(function, lives, (*node)->live_in, time);
        EACH(instruction, (*node)->code) {
            for (unsigned n = 0; n < instruction->inputs; n++)
                extend(&lives[instruction->in[n].reg], time);
            for (unsigned o = 0; o < instruction->outputs; o++)
                extend(&lives[instruction->out[o].reg], time + 1);
            time += 2;
        }
        /* A barrier or collective writes its results later, when other lanes may be running. */
        for (unsigned o = 0; o < terminator(*node)->outputs; o++)
            lives[terminator(*node)->out[o].reg].crosses_blocks = true;
        extend_all(function, lives, (*node)->live_out, time - 1);
    }
    return lives;
}

static void mark_temporaries(Function *function, const Life *lives) {
    EACH_INSTRUCTION(instruction, function) {
        instruction->temporary = instruction->outputs > 0;
        for (unsigned o = 0; o < instruction->outputs; o++) {
            uint32_t reg = instruction->out[o].reg;
            instruction->temporary &= reg >= COMMON_REGISTERS && !lives[reg].crosses_blocks;
        }
    }
}

static uint32_t new_row(Program *program, const Register *reg) {
    uint32_t offset = program->register_file_bytes;
    uint32_t bytes = reg->bytes;
    program->register_file_bytes += reg->uniformity == VARIES    ? bytes * GANG_LANES + ROW_PADDING
                                    : reg->uniformity == UNIFORM ? UNIFORM_ROW_BYTES
                                                                 : bytes * WARP_LANES;
    return offset;
}

static uint32_t shared_row(RegisterFile *file, const Register *reg, const Life *life) {
    RowClass class = reg->uniformity == UNIFORM ? (reg->bytes == 8 ? UNIFORM64 : UNIFORM32)
                     : life->crosses_blocks     ? (reg->bytes == 8 ? KEPT64 : KEPT32)
                                                : (reg->bytes == 8 ? TEMPORARY64 : TEMPORARY32);
    EACH(row, file->rows[class])
        if (row->busy_until < life->start) {
            row->busy_until = life->end;
            return row->offset;
        }
    Row row = {new_row(file->program, reg), life->end};
    PUSH(file->rows[class], row);
    return row.offset;
}

static int compare_starts(const void *left, const void *right) {
    const Life *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->reg > b->reg) - (a->reg < b->reg);
}

static void place(RegisterFile *file, Function *function, const Life *lives,
                  Uniformity uniformity) {
    for (size_t i = 0; i < function->registers.count; i++) {
        Register *reg = &function->registers.items[lives[i].reg];
        if (lives[i].start == UNUSED || lives[i].reg < COMMON_REGISTERS ||
            reg->uniformity != uniformity)
            continue;
        bool alone = reg->law != LAW_NONE || uniformity == INVARIANT;
        reg->offset = alone ? new_row(file->program, reg) : shared_row(file, reg, &lives[i]);
    }
}

/* The most 32-bit values alive at once. Constants and arguments are operands on a GPU. */
static uint32_t peak_pressure(const Function *function, const Life *lives) {
    size_t steps = 2;
    EACH(node, function->nodes)
        steps += 2 * (*node)->code.count;
    int32_t *change = arena_allocate(function->arena, steps, sizeof *change), live = 0, peak = 0;
    for (uint32_t reg = COMMON_REGISTERS; reg < function->registers.count; reg++) {
        const Register *value = &function->registers.items[reg];
        if (lives[reg].start == UNUSED || value->uniformity == INVARIANT)
            continue;
        change[lives[reg].start] += value->bytes / 4;
        change[lives[reg].end + 1] -= value->bytes / 4;
    }
    for (size_t time = 0; time < steps; time++)
        peak = (live += change[time]) > peak ? live : peak;
    return (uint32_t)peak;
}

static void estimate_registers(Program *program, uint32_t pressure) {
    uint32_t estimate = (uint32_t)round_up(pressure + SPARE_REGISTERS, 2);
    estimate = estimate < MIN_REGISTERS ? MIN_REGISTERS : estimate;
    estimate = estimate > MAX_REGISTERS ? MAX_REGISTERS : estimate;
    if (estimate > program->register_estimate)
        program->register_estimate = estimate;
}

static void assign_function(RegisterFile *file, Function *function) {
    Program *program = file->program;
    find_live_registers(function);
    Life *lives = find_lives(function);
    mark_temporaries(function, lives);
    estimate_registers(program, peak_pressure(function, lives));
    qsort(lives, function->registers.count, sizeof *lives, compare_starts);

    file->rows[KEPT32].count = file->rows[KEPT64].count = 0;
    for (RowClass class = TEMPORARY32; class <= TEMPORARY64; class ++)
        EACH(row, file->rows[class])
            row->busy_until = UNUSED;
    place(file, function, lives, VARIES);
    place(file, function, lives, INVARIANT);
    program->uniform_offset = program->register_file_bytes; /* the kernel comes last */
    place(file, function, lives, UNIFORM);
}

void assign_rows(Function *const *functions, size_t count, Program *program) {
    RegisterFile file = {.program = program};
    for (uint32_t reg = 0; reg < COMMON_REGISTERS; reg++) {
        bool needed = reg == ZERO || count > 1;
        uint32_t offset = needed ? new_row(program, &functions[0]->registers.items[reg]) : 0;
        for (size_t f = 0; f < count; f++)
            functions[f]->registers.items[reg].offset = offset;
    }
    for (size_t f = 0; f < count; f++)
        assign_function(&file, functions[f]);
    program->uniform_rows = (uint32_t)(file.rows[UNIFORM32].count + file.rows[UNIFORM64].count);
    for (RowClass class = 0; class < ROW_CLASSES; class ++)
        free(file.rows[class].items);
}
