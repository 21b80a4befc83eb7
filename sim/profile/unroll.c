/*
 * Both of NVIDIA's compilers unroll a short loop that counts in constant steps, until it holds
 * about 16 turns of the source. The checked PTX is not unrolled at all, so the model of time has to
 * allow for it: the loop's bookkeeping shrinks, and its loads overlap.
 */
#include "sim/profile/plan.h"

#include <stdlib.h>

enum { MAX_UNROLL = 16, MAX_UNROLLED_INSTRUCTIONS = 96, MAX_LOOP_INSTRUCTIONS = 64 };

/* What is known of each register that the loop writes. */
typedef struct Turn {
    uint32_t reg;
    Sum before;  /* at the top of the loop */
    bool counts; /* it advances by `step` in each turn */
    uint32_t step;
    bool has_data; /* it depends on memory, or on anything but counters and invariants */
} Turn;

typedef VECTOR(Turn) Turns;

static Turn *turn_of(const Turns *turns, uint32_t reg) {
    EACH(turn, *turns)
        if (turn->reg == reg)
            return turn;
    return NULL;
}

static bool is_loop(const Plan *plan, const Stretch *stretch) {
    const Instruction *back = &plan->program->code.items[stretch->end - 1];
    return stretch->end - stretch->first <= MAX_LOOP_INSTRUCTIONS &&
           (back->opcode == OP_JUMP || back->opcode == OP_BRANCH) &&
           (back->target == stretch->first_block ||
            (back->opcode == OP_BRANCH && back->otherwise == stretch->first_block));
}

/* Walks one turn, and notes each access's address on the way. */
static Turns find_counters(const Instruction *code, size_t count, Values *values, Sum *addresses) {
    Turns turns = {0};
    values_forget(values);
    for (size_t i = 0; i < count; i++)
        for (unsigned o = 0; o < code[i].outputs; o++)
            if (!turn_of(&turns, code[i].out[o].reg))
                PUSH(turns, (Turn){.reg = code[i].out[o].reg,
                                   .before = register_sum(values, code[i].out[o].reg)});
    for (size_t i = 0; i < count; i++) {
        if (is_access(&code[i]))
            addresses[i] = address_sum(values, &code[i]);
        values_advance(values, &code[i]);
    }
    EACH(turn, turns) {
        Sum after = register_sum(values, turn->reg);
        turn->step = after.constant - turn->before.constant;
        turn->counts = turn->step && sums_run_parallel(&after, &turn->before);
        turn->has_data = !turn->counts;
    }
    return turns;
}

static bool reads_data(const Turns *turns, const Instruction *instruction) {
    for (unsigned i = 0; i < instruction->inputs; i++) {
        const Turn *turn = turn_of(turns, instruction->in[i].reg);
        if (turn && turn->has_data)
            return true;
    }
    return false;
}

/* Marks the instructions that only count and form addresses. False if data decides the exit. */
static bool find_bookkeeping(const Plan *plan, const Instruction *code, size_t count, Turns *turns,
                             bool *bookkeeping) {
    for (size_t i = 0; i < count; i++) {
        const Instruction *instruction = &code[i];
        bool integer =
            instruction->opcode == OP_COMPUTE && instruction->operation->pipe <= PIPE_INTEGER64;
        bool control = instruction->opcode == OP_JUMP || instruction->opcode == OP_BRANCH;
        bookkeeping[i] = (integer || control) && !reads_data(turns, instruction);
        if (instruction->opcode == OP_BRANCH && !bookkeeping[i] &&
            !plan->blocks[instruction->basic_block].branch_free)
            return false;
        for (unsigned o = 0; o < instruction->outputs; o++)
            turn_of(turns, instruction->out[o].reg)->has_data = !bookkeeping[i];
    }
    return true;
}

static uint32_t address_step(const Turns *turns, const Sum *address) {
    uint32_t step = 0;
    for (uint32_t t = 0; t < address->count; t++)
        EACH(turn, *turns)
            if (turn->counts && turn->before.count == 1 &&
                turn->before.terms[0].unknown == address->terms[t].unknown)
                step += turn->step * address->terms[t].factor;
    return step;
}

static uint32_t unroll_factor(const Work *work, const bool *bookkeeping, size_t count) {
    float instructions = 0;
    for (size_t i = 0; i < count; i++)
        instructions += bookkeeping[i] ? 0 : work[i].instructions;
    uint32_t factor = MAX_UNROLL;
    while (factor > 1 && (float)factor * instructions > MAX_UNROLLED_INSTRUCTIONS)
        factor /= 2;
    return factor;
}

/* Loads overlap until 16 are in flight; more turns than that are not scheduled together. */
static uint32_t overlap_limit(const Instruction *code, size_t count, uint32_t factor) {
    uint32_t loads = 0;
    for (size_t i = 0; i < count; i++)
        loads += code[i].opcode == OP_LOAD;
    while (factor > 1 && factor * loads > 2 * MAX_UNROLL)
        factor /= 2;
    return factor;
}

/* The front end has unrolled it four times. The loop that it leaves for the rest counts by ones. */
static bool is_unrolled_again(const Instruction *code, const Work *work, const bool *bookkeeping,
                              size_t count, const Turns *turns) {
    enum { MAX_SIZE = 52 };

    EACH(turn, *turns)
        if (turn->counts && (turn->step == 1 || turn->step == UINT32_MAX))
            return false;
    unsigned accesses = 0;
    float size = 0;
    for (size_t i = 0; i < count; i++) {
        Space space = code[i].memory.space;
        if (is_access(&code[i]) &&
            (code[i].opcode == OP_ATOMIC || code[i].memory.order != ORDER_PLAIN ||
             (space != SPACE_GLOBAL && space != SPACE_SHARED)))
            return false;
        accesses += is_access(&code[i]);
        size += is_access(&code[i]) ? 2.5F : bookkeeping[i] ? 0 : work[i].instructions;
    }
    return accesses && accesses % 4 == 0 && size <= MAX_SIZE;
}

/* Whether the exit tests a counter that advances by a constant, and each lane's differently. */
static bool lanes_count_apart(const Instruction *code, size_t count, const Turns *turns) {
    const Instruction *branch = &code[count - 1];
    for (const Instruction *test = code; branch->opcode == OP_BRANCH && test < branch; test++)
        if (test->outputs && test->out[0].reg == branch->in[0].reg && branch->in[0].step)
            for (unsigned i = 0; i < test->inputs; i++) {
                const Turn *turn = turn_of(turns, test->in[i].reg);
                if (turn && turn->counts)
                    return true;
            }
    return false;
}

static void mark_regrouped(Plan *plan, const Stretch *stretch) {
    plan->blocks[stretch->first_block].regroups = true;
    for (uint32_t i = stretch->first; i < stretch->end; i++)
        if (is_access(&plan->program->code.items[i]))
            plan->sites[plan->program->code.items[i].memory.site].regrouped = true;
}

void plan_unrolling(Plan *plan, Values *values, Stretch *stretch) {
    if (!is_loop(plan, stretch))
        return;
    const Instruction *code = &plan->program->code.items[stretch->first];
    Work *work = &plan->work[stretch->first];
    size_t count = stretch->end - stretch->first;
    Sum addresses[MAX_LOOP_INSTRUCTIONS];
    bool bookkeeping[MAX_LOOP_INSTRUCTIONS];
    Turns turns = find_counters(code, count, values, addresses);
    if (find_bookkeeping(plan, code, count, &turns, bookkeeping)) {
        stretch->unroll = overlap_limit(code, count, unroll_factor(work, bookkeeping, count));
        if (stretch->end_block == stretch->first_block + 1 && !plan->architecture->half_warps &&
            lanes_count_apart(code, count, &turns) &&
            is_unrolled_again(code, work, bookkeeping, count, &turns))
            mark_regrouped(plan, stretch);
    }
    for (size_t i = 0; stretch->unroll > 1 && i < count; i++) {
        if (bookkeeping[i]) {
            work[i].instructions /= (float)stretch->unroll;
            work[i].latency /= (float)stretch->unroll;
        } else if (code[i].opcode == OP_LOAD && code[i].memory.space == SPACE_SHARED) {
            SitePlan *site = &plan->sites[code[i].memory.site];
            site->walks = !plan->architecture->half_warps && code[i].memory.bytes == WORD_BYTES &&
                          address_step(&turns, &addresses[i]) == WORD_BYTES;
            work[i].instructions = site->piece_count * (site->walks ? 0.25F : 1);
        }
    }
    free(turns.items);
}
