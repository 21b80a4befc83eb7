#include "sim/check/verdict/story.h"

static uint64_t present_value(const Race *race) {
    uint64_t value = 0;
    memcpy(&value, race->region.bytes + race->offset, race->bytes);
    return value;
}

static void add_step(Race *race, Step step) {
    bool writes = step.instruction->opcode == OP_STORE || step.instruction->opcode == OP_ATOMIC;
    StoryProgress *progress = &race->progress[step.party];
    if (*progress == PROGRESS_OVER || (*progress == PROGRESS_HAS_READ && !writes))
        return;
    step.value_known &= step.instruction->opcode != OP_ATOMIC;
    race->story[race->steps++] = step;
    *progress = writes ? PROGRESS_OVER : PROGRESS_HAS_READ;
}

void story_begin(Race *race, bool simultaneous, bool value_stands, const Instruction *read) {
    race->steps = 0;
    race->progress[0] = race->progress[1] = PROGRESS_NONE;
    race->both_read = read != NULL;
    if (read)
        add_step(race, (Step){1, read, present_value(race), true});
    if (!simultaneous)
        add_step(race, (Step){0, race->parties[0].instruction, present_value(race), value_stands});
}

static void follow_party(Race *race, unsigned party, const Access *access) {
    const Gang *gang = access->gang;
    const Instruction *instruction = access->instruction;
    ThreadId id = race->parties[party].id;
    unsigned lane = id.thread - gang->first_thread;
    if (id.block != gang->block->number || lane >= GANG_LANES ||
        !lanes_has(&access->pattern->lanes, lane))
        return;
    uint64_t within = race->offset - (uint64_t)(access->origin + access->pattern->offset[lane]);
    if (within >= instruction->memory.bytes || within + race->bytes > instruction->memory.bytes)
        return;
    Step step = {party, instruction, present_value(race), true};
    if (instruction->opcode == OP_STORE) {
        uint8_t stored[MAX_ACCESS_BYTES];
        stored_value(gang, instruction, lane, stored);
        memcpy(&step.value, stored + within, race->bytes);
    }
    add_step(race, step);
}

void stories_follow(Verdict *verdict, const Access *access) {
    EACH(race, verdict->races) {
        if (race->region.address != access->region->address)
            continue;
        unsigned first = race->parties[1].id.thread < race->parties[0].id.thread;
        follow_party(race, first, access);
        follow_party(race, 1 - first, access);
    }
}

void stories_end(Verdict *verdict, uint64_t block) {
    EACH(race, verdict->races)
        for (unsigned party = 0; party < 2; party++)
            if (race->parties[party].id.block == block)
                race->progress[party] = PROGRESS_OVER;
}

static void tell_lost_update(Race *race) {
    for (unsigned i = 0; i < 2; i++) {
        const RaceParty *party = &race->parties[i];
        bool stores = party->instruction->opcode == OP_STORE;
        race->story[i] = (Step){i, stores ? party->other_half : party->instruction, 0, false};
        race->story[2 + i] = (Step){i, stores ? party->instruction : party->other_half, 0, false};
    }
    race->steps = MAX_STEPS;
}

static bool barrier_between(const Instruction *first, const Instruction *last) {
    while (first < last && first->opcode != OP_BARRIER)
        first++;
    return first < last;
}

/*
 * Accesses are meant to run in the order of the code. But if there is a barrier between them, they
 * can only race from one round of a loop to the next, where the lower one is meant to come first.
 */
static bool ran_as_meant(const Instruction *first, const Instruction *second) {
    return first < second ? !barrier_between(first, second) : barrier_between(second, first);
}

bool story_rearrange(Race *race) {
    if (race->both_read)
        return false;
    if (race_is_update(race)) {
        tell_lost_update(race);
        return true;
    }
    Step steps[2] = {0};
    for (unsigned party = 0; party < 2; party++) {
        steps[party] = (Step){party, race->parties[party].instruction, 0, false};
        for (unsigned i = 0; i < race->steps; i++)
            if (race->story[i].party == party &&
                race->story[i].instruction == steps[party].instruction)
                steps[party] = race->story[i];
    }
    if (!ran_as_meant(steps[0].instruction, steps[1].instruction))
        return false;
    if (!role_writes(race->parties[0].role)) {
        steps[0].value = steps[1].value;
        steps[0].value_known = steps[1].value_known;
    }
    steps[1].value_known &= role_writes(race->parties[1].role);
    race->story[0] = steps[1];
    race->story[1] = steps[0];
    race->steps = 2;
    return true;
}

/* The instruction in the same basic block that computes an input. */
static const Instruction *definition(const Program *program, const Instruction *user, unsigned in) {
    const Instruction *first =
        &program->code.items[program->basic_blocks.items[user->basic_block].first];
    for (const Instruction *instruction = user; instruction-- > first;)
        if (instruction->outputs && instruction->out[0].reg == user->in[in].reg)
            return instruction;
    return NULL;
}

static bool adds_to(const Instruction *sum, uint32_t reg) {
    switch (sum->operation->kind) {
    case KIND_ADD:
    case KIND_FLOAT_ADD:
        return sum->in[0].reg == reg || sum->in[1].reg == reg;
    case KIND_SUBTRACT:
    case KIND_FLOAT_SUBTRACT:
        return sum->in[0].reg == reg;
    case KIND_MULTIPLY_ADD:
    case KIND_FLOAT_MULTIPLY_ADD:
        return sum->in[2].reg == reg;
    default:
        return false;
    }
}

/* The type in which a store adds something to what a load gave, or TYPE_none. */
static ScalarType increment_type(const Program *program, const Instruction *load,
                                 const Instruction *store) {
    const Instruction *sum = store->opcode == OP_STORE ? definition(program, store, DATA) : NULL;
    if (!sum || sum->opcode != OP_COMPUTE || load->outputs != 1 || store->inputs != DATA + 1)
        return TYPE_none;
    return adds_to(sum, load->out[0].reg) ? sum->operation->result : TYPE_none;
}

bool story_expected(const Race *race, const Program *program, uint64_t *value) {
    if (!race->both_read || race->steps != MAX_STEPS)
        return false;
    ScalarType types[2];

    union {
        uint64_t bits;
        float f32;
        double f64;
    } sum = {race->story[0].value}, written[2];

    for (unsigned i = 0; i < 2; i++) {
        const Step *write = &race->story[2 + i];
        const Step *read = &race->story[race->story[0].party != write->party];
        types[i] = increment_type(program, read->instruction, write->instruction);
        written[i].bits = write->value;
    }
    if (types[0] == TYPE_f32)
        sum.f32 = written[0].f32 + (written[1].f32 - sum.f32);
    else if (types[0] == TYPE_f64)
        sum.f64 = written[0].f64 + (written[1].f64 - sum.f64);
    else
        sum.bits = written[0].bits + (written[1].bits - sum.bits);
    *value = sum.bits;
    return types[0] != TYPE_none && types[0] == types[1] && sum.bits != written[1].bits;
}
