/*
 * Finds the registers that follow from a thread's place in the grid alone. Most index arithmetic
 * and most bounds tests do, and the engine then settles them before a block begins.
 */
#include "sim/passes/flow.h"

/* Each takes a row of its own and is computed whether or not a thread gets to it. */
enum { MAX_LAWFUL_REGISTERS = 96 };

static bool is_scalar(const Register *reg) {
    return reg->law != LAW_NONE && reg->uniformity == INVARIANT;
}

static bool is_constant(const Register *reg) {
    return reg->law == LAW_FIXED && reg->uniformity == INVARIANT;
}

static bool is_addend(const Register *reg) {
    return reg->law != LAW_NONE && reg->law != LAW_TEST;
}

static bool is_affine_product(const Register *a, const Register *b) {
    return (is_constant(a) && is_addend(b)) || (is_addend(a) && is_constant(b)) ||
           (is_scalar(a) && is_scalar(b)) || (a->law == LAW_FIXED && b->law == LAW_FIXED);
}

static bool is_affine(const Operation *operation, const Register *const *in) {
    switch (kind_on_words(operation)) {
    case KIND_COPY:
    case KIND_RESIZE:
    case KIND_ADD:
    case KIND_SUBTRACT:
    case KIND_NEGATE:
        return is_addend(in[0]) && is_addend(in[1]);
    case KIND_MULTIPLY:
    case KIND_MULTIPLY_ADD:
        return is_affine_product(in[0], in[1]) && is_addend(in[2]);
    case KIND_SHIFT_LEFT:
        return is_addend(in[0]) && is_constant(in[1]);
    default:
        return false;
    }
}

static bool is_test(const Operation *operation, const Register *const *in) {
    if (kind_on_words(operation) == KIND_COMPARE)
        return (in[0]->law == LAW_AFFINE && is_scalar(in[1])) ||
               (in[1]->law == LAW_AFFINE && is_scalar(in[0]));
    return operation->inputs[0] == TYPE_pred && (in[0]->law == LAW_TEST || is_scalar(in[0])) &&
           (in[1]->law == LAW_TEST || is_scalar(in[1]));
}

/* An input that an instruction lacks is ZERO, which fits every law. */
static Law law_of(const Function *function, const Instruction *instruction) {
    const Register *in[MAX_OPERATION_INPUTS];
    bool fixed = true, scalar = true;
    for (unsigned n = 0; n < MAX_OPERATION_INPUTS; n++) {
        in[n] = &function->registers.items[instruction->in[n].reg];
        fixed &= in[n]->law == LAW_FIXED;
        scalar &= is_scalar(in[n]);
    }
    return fixed                                   ? LAW_FIXED
           : scalar                                ? LAW_BLOCK
           : is_affine(instruction->operation, in) ? LAW_AFFINE
           : is_test(instruction->operation, in)   ? LAW_TEST
                                                   : LAW_NONE;
}

static Law preset_law(const Register *reg) {
    bool by_block = reg->origin == FROM_SPECIAL && reg->value >= SPECIAL_BLOCK_X &&
                    reg->value <= SPECIAL_MULTIPROCESSOR;
    return reg->origin == COMPUTED ? LAW_NONE : by_block ? LAW_BLOCK : LAW_FIXED;
}

static Register *result_of(const Function *function, const Instruction *instruction) {
    return instruction->opcode == OP_COMPUTE ? &function->registers.items[instruction->out[0].reg]
                                             : NULL;
}

/* A sole definition comes before its uses, so one pass does. */
static void propose_laws(Function *function) {
    Definitions definitions = find_definitions(function);
    size_t lawful = 0;
    EACH_INSTRUCTION(instruction, function) {
        Register *result = result_of(function, instruction);
        if (!result || !definitions.only[instruction->out[0].reg] ||
            instruction->rounding != ROUND_NEAREST || lawful == MAX_LAWFUL_REGISTERS)
            continue;
        result->law = law_of(function, instruction);
        result->sketched = result->law >= LAW_AFFINE;
        lawful += result->law != LAW_NONE && result->uniformity == VARIES;
    }
}

static bool needs_every_lane(const Function *function, const Instruction *instruction, unsigned n) {
    const Register *result = result_of(function, instruction);
    if (result)
        return !result->sketched;
    return instruction->opcode != OP_BRANCH && !(accesses_memory(instruction) && n < DATA);
}

/* A test that is needed in every lane gains nothing, and neither does one that depends on it. */
static bool give_up_sketch(Register *reg) {
    bool was_sketched = reg->sketched;
    reg->sketched = false;
    reg->law = reg->law == LAW_TEST ? LAW_NONE : reg->law;
    return was_sketched;
}

static bool narrow_sketches(const Function *function) {
    bool changed = false;
    EACH_INSTRUCTION(instruction, function) {
        Register *result = result_of(function, instruction);
        if (result && result->law == LAW_TEST && law_of(function, instruction) != LAW_TEST)
            changed |= give_up_sketch(result);
        for (unsigned n = 0; n < instruction->inputs; n++)
            if (needs_every_lane(function, instruction, n))
                changed |= give_up_sketch(&function->registers.items[instruction->in[n].reg]);
    }
    return changed;
}

void find_laws(Function *function) {
    EACH(reg, function->registers)
        reg->law = preset_law(reg);
    if (!function->is_kernel)
        return;
    propose_laws(function);
    while (narrow_sketches(function))
        continue;
}

/* Sums and products wrap alike in every lane. Widening and comparing need a range that does not. */
static void add_proviso(Program *program, const Instruction *instruction) {
    const Operation *operation = instruction->operation;
    bool compares = operation->result == TYPE_pred;
    bool widens = instruction->out[0].bytes > instruction->in[0].bytes;
    for (unsigned n = 0; n < 2 && (compares || widens); n++)
        if (program->registers.items[instruction->in[n].reg].law == LAW_AFFINE) {
            bool is_signed = is_signed_type(operation->inputs[n]);
            PUSH(program->provisos,
                 ((Proviso){instruction->in[n], instruction->in[!n], compares, is_signed}));
        }
}

void list_foreseen(Program *program) {
    EACH(instruction, program->code) {
        Law law = instruction->opcode == OP_COMPUTE
                      ? program->registers.items[instruction->out[0].reg].law
                      : LAW_NONE;
        if (law == LAW_FIXED)
            PUSH(program->once_per_launch, instruction);
        else if (law != LAW_NONE)
            PUSH(program->once_per_block, instruction);
        if (law >= LAW_AFFINE)
            add_proviso(program, instruction);
    }
}
