#include "sim/check/taint.h"

#include "sim/check/bits.h"
#include "sim/check/flow.h"

#include <stdlib.h>

static Stain *stain_of(const Taint *taint, const Gang *gang, const Operand *operand) {
    const GangTaint *state = &taint->gangs[gang->index];
    return state->stained ? state->stains[operand->reg] : NULL;
}

static const Doubt *doubt_of(const Taint *taint, const Gang *gang, const Operand *operand,
                             unsigned lane) {
    const Stain *stain = stain_of(taint, gang, operand);
    return stain && lanes_has(&stain->lanes, lane) ? &stain->doubts[lane] : NULL;
}

static void set_doubt(Taint *taint, Gang *gang, const Operand *operand, unsigned lane,
                      const Doubt *doubt) {
    GangTaint *state = &taint->gangs[gang->index];
    if (!operand->reg)
        return;
    if (!state->stains)
        state->stains = allocate(taint->survey->program->registers.count, sizeof(Stain *));
    Stain *stain = state->stains[operand->reg];
    if (!stain) {
        stain = taint->spare ? taint->spare : allocate(1, sizeof *stain);
        taint->spare = stain->next_spare;
        stain->lanes = (Lanes){0};
        state->stains[operand->reg] = stain;
        state->stained++;
        gang->stepping = true;
    }
    lanes_add(&stain->lanes, lane);
    stain->doubts[lane] = *doubt;
}

static void drop_stain(Taint *taint, GangTaint *state, uint32_t reg) {
    state->stains[reg]->next_spare = taint->spare;
    taint->spare = state->stains[reg];
    state->stains[reg] = NULL;
    state->stained--;
}

static void define(Taint *taint, const Gang *gang, const Operand *operand, const Lanes *lanes) {
    Stain *stain = stain_of(taint, gang, operand);
    if (!stain)
        return;
    stain->lanes = lanes_without(stain->lanes, lanes);
    if (!lanes_any(&stain->lanes))
        drop_stain(taint, &taint->gangs[gang->index], operand->reg);
}

static void forget_gangs(Taint *taint) {
    for (GangTaint *state = taint->gangs; state < taint->gangs + MAX_GANGS; state++) {
        for (uint32_t reg = 0; state->stained; reg++)
            if (state->stains[reg])
                drop_stain(taint, state, reg);
        if (state->stacks)
            free(state->stacks);
        state->stacks = NULL;
    }
}

void taint_begin_block(Taint *taint, Block *block) {
    forget_gangs(taint);
    for (unsigned gang = 0; taint->survey->undefined_values && gang < block->gang_count; gang++)
        block->gangs[gang].stepping = true;
}

void taint_reset(Taint *taint) {
    forget_gangs(taint);
    for (unsigned gang = 0; gang < MAX_GANGS; gang++)
        free((void *)taint->gangs[gang].stains);
    while (taint->spare) {
        Stain *stain = taint->spare;
        taint->spare = stain->next_spare;
        free(stain);
    }
    table_free(&taint->region_numbers);
    free(taint->regions.items);
    table_free(&taint->parking_places);
    free(taint->parked.items);
    *taint = (Taint){0};
}

static void report(Taint *taint, const Gang *gang, unsigned lane, const Doubt *doubt,
                   const Instruction *sink) {
    Misuse misuse = {.id = thread_at(gang, lane),
                     .origin = doubt->origin,
                     .use = doubt->first_use ? doubt->first_use : sink,
                     .offset = doubt->offset,
                     .count = 1};
    if (doubt->origin->opcode != OP_UNDEFINED && doubt->origin->opcode != OP_COLLECTIVE)
        misuse.region = taint->regions.items[doubt->region];
    verdict_add_misuse(taint->verdict, &misuse);
}

/* The active lanes in which an operand is undefined. */
static Lanes doubtful_lanes(const Taint *taint, const Gang *gang, const Operand *operand) {
    const Stain *stain = stain_of(taint, gang, operand);
    return stain ? lanes_common(stain->lanes, &gang->active) : (Lanes){0};
}

static Doubt compute_lane(const Taint *taint, const Gang *gang, const Instruction *instruction,
                          unsigned lane) {
    const Register *registers = taint->survey->program->registers.items;
    FlowInput in[MAX_OPERATION_INPUTS] = {0};
    Doubt result = {0};
    for (unsigned i = 0; i < instruction->inputs && i < MAX_OPERATION_INPUTS; i++) {
        const Operand *operand = &instruction->in[i];
        const Doubt *doubt = doubt_of(taint, gang, operand, lane);
        in[i] = (FlowInput){lane_value(gang, operand, lane), doubt ? doubt->bits : 0,
                            registers[operand->reg].origin == FROM_CONSTANT};
        if (doubt && (!result.origin || (doubt->first_use && !result.first_use)))
            result = *doubt;
    }
    FlowResult flowed = flow_through(instruction->operation, in);
    result.bits = flowed.undefined;
    if (flowed.computed && !result.first_use)
        result.first_use = instruction;
    return result;
}

static void compute(Taint *taint, Gang *gang, const Instruction *instruction) {
    Lanes doubtful = {0}, spoiled = {0};
    for (unsigned i = 0; i < instruction->inputs; i++) {
        Lanes lanes = doubtful_lanes(taint, gang, &instruction->in[i]);
        doubtful = lanes_union(doubtful, &lanes);
    }
    EACH_LANE(lane, &doubtful) {
        Doubt doubt = compute_lane(taint, gang, instruction, lane);
        if (doubt.bits) {
            set_doubt(taint, gang, &instruction->out[0], lane, &doubt);
            lanes_add(&spoiled, lane);
        }
    }
    Lanes sound = lanes_without(gang->active, &spoiled);
    define(taint, gang, &instruction->out[0], &sound);
}

static bool is_shuffle(const Instruction *instruction) {
    return instruction->opcode == OP_COLLECTIVE && instruction->variant >= SHUFFLE_INDEX &&
           instruction->variant <= SHUFFLE_XOR;
}

/* Whether the instruction only carries this input somewhere else. */
static bool only_copies(const Instruction *instruction, unsigned input) {
    return (instruction->opcode == OP_STORE && input >= DATA) ||
           (is_shuffle(instruction) && input == 1);
}

static void consume(Taint *taint, Gang *gang, const Instruction *instruction) {
    for (unsigned i = 0; i < instruction->inputs; i++) {
        const Operand *operand = &instruction->in[i];
        if (!stain_of(taint, gang, operand) || only_copies(instruction, i))
            continue;
        Lanes lanes = doubtful_lanes(taint, gang, operand);
        EACH_LANE(lane, &lanes)
            report(taint, gang, lane, doubt_of(taint, gang, operand, lane), instruction);
    }
    for (unsigned i = 0; i < instruction->outputs && !is_shuffle(instruction); i++)
        define(taint, gang, &instruction->out[i], &gang->active);
}

void taint_step(Taint *taint, Gang *gang, const Instruction *instruction) {
    if (instruction->opcode == OP_UNDEFINED) {
        Doubt doubt = {.origin = instruction, .bits = UINT64_MAX};
        if (site_of(taint->survey, instruction)->used)
            EACH_LANE(lane, &gang->active)
                set_doubt(taint, gang, &instruction->out[0], lane, &doubt);
    } else if (!taint_any(taint, gang)) {
        gang->stepping = taint->survey->undefined_values;
    } else if (instruction->opcode == OP_COMPUTE) {
        compute(taint, gang, instruction);
    } else {
        consume(taint, gang, instruction);
    }
}

void taint_meeting(Taint *taint, const Meeting *meeting) {
    Gang *gang = meeting->gang;
    if ((meeting->members == FULL_WARP && !taint_any(taint, gang)) ||
        !is_shuffle(meeting->instruction[__builtin_ctz(meeting->members)]))
        return;
    unsigned first = meeting->warp * WARP_LANES;
    Doubt fetched[WARP_LANES];
    EACH_BIT(lane, meeting->members) {
        unsigned source = meeting->source[lane];
        fetched[lane] = (Doubt){meeting->instruction[lane], NULL, UINT64_MAX, source, 0};
        if (meeting->members >> source & 1) {
            const Doubt *doubt =
                doubt_of(taint, gang, &meeting->instruction[source]->in[1], first + source);
            fetched[lane] = doubt ? *doubt : (Doubt){0};
        }
    }
    EACH_BIT(lane, meeting->members) {
        const Instruction *shuffle = meeting->instruction[lane];
        Lanes self = {0};
        lanes_add(&self, first + lane);
        for (unsigned i = 0; i < shuffle->outputs; i++)
            define(taint, gang, &shuffle->out[i], &self);
        if (fetched[lane].bits)
            set_doubt(taint, gang, &shuffle->out[0], first + lane, &fetched[lane]);
    }
}

static uint32_t number_region(Taint *taint, const Region *region) {
    uint32_t number = table_number(&taint->region_numbers, (uintptr_t)region->bytes);
    if (number == taint->regions.count)
        PUSH(taint->regions, *region);
    return number;
}

/* Eight bits for each bit of `bytes`. */
static uint64_t bits_of_bytes(uint64_t bytes, unsigned count) {
    uint64_t bits = 0;
    for (unsigned byte = 0; byte < count; byte++)
        bits |= (bytes >> byte & 1) * 0xff << 8 * byte;
    return bits;
}

/* Gives the doubt to the elements that a read has found undefined, or reports a read that uses
 * them. */
static void spread(Taint *taint, Gang *gang, const Instruction *instruction, unsigned lane,
                   Doubt doubt, uint64_t undefined) {
    uint64_t offset = doubt.offset;
    if (instruction->opcode != OP_LOAD &&
        site_of(taint->survey, instruction)->swap != SWAP_ALWAYS) {
        report(taint, gang, lane, &doubt, instruction);
        return;
    }
    unsigned size = instruction->memory.element_bytes;
    for (unsigned i = 0; i < instruction->outputs; i++) {
        doubt.bits = bits_of_bytes(undefined >> i * size, size);
        doubt.offset = offset + (uint64_t)i * size;
        if (doubt.bits)
            set_doubt(taint, gang, &instruction->out[i], lane, &doubt);
    }
}

void taint_read(Taint *taint, Gang *gang, const Instruction *instruction, unsigned lane,
                const Region *region, uint64_t offset, uint64_t undefined) {
    Doubt doubt = {instruction, NULL, 0, offset, number_region(taint, region)};
    spread(taint, gang, instruction, lane, doubt, undefined);
}

/* Memory is tracked by the byte, and a byte with any defined bit counts as written. */
uint64_t taint_written(Taint *taint, const Gang *gang, const Instruction *store, unsigned lane) {
    if (store->opcode != OP_STORE || !taint_any(taint, gang))
        return 0;
    unsigned size = store->memory.element_bytes;
    uint64_t undefined = 0;
    for (unsigned i = 0; i * size < store->memory.bytes; i++) {
        const Doubt *doubt = doubt_of(taint, gang, &store->in[DATA + i], lane);
        if (!doubt || !(doubt->bits & low_bits((uint64_t)size * 8)))
            continue;
        if (doubt->first_use ||
            (doubt->origin->opcode == OP_COLLECTIVE && !store->memory.call_frame)) {
            report(taint, gang, lane, doubt, store);
            continue;
        }
        for (unsigned byte = 0; byte < size; byte++)
            undefined |= (uint64_t)((doubt->bits >> 8 * byte & 0xff) == 0xff) << (i * size + byte);
    }
    return undefined;
}

static uint64_t *stack_bits(Taint *taint, const Gang *gang) {
    GangTaint *state = &taint->gangs[gang->index];
    if (!state->stacks)
        state->stacks =
            allocate(cells_for((uint64_t)GANG_LANES * gang->block->stack_bytes), sizeof(uint64_t));
    return state->stacks;
}

/*
 * An argument of printf or of a call passes through a nameless place on the stack. Its doubt is
 * kept meanwhile, so that a finding can name the variable that it came from.
 */
static uint64_t parking_place(const Gang *gang, uint64_t at) {
    return at * MAX_GANGS + gang->index;
}

static void park(Taint *taint, const Gang *gang, const Instruction *store, unsigned lane,
                 uint64_t at) {
    const Doubt *doubt = doubt_of(taint, gang, &store->in[DATA], lane);
    uint32_t number = table_number(&taint->parking_places, parking_place(gang, at));
    if (number == taint->parked.count)
        PUSH(taint->parked, (Doubt){0});
    taint->parked.items[number] = doubt ? *doubt : (Doubt){0};
}

static void read_stack(Taint *taint, Gang *gang, const Instruction *instruction, unsigned lane,
                       const Region *region, uint64_t offset, uint64_t undefined) {
    uint64_t at = (uint64_t)lane * gang->block->stack_bytes + offset;
    uint32_t number;
    if (!region->name && table_find(&taint->parking_places, parking_place(gang, at), &number) &&
        taint->parked.items[number].origin)
        spread(taint, gang, instruction, lane, taint->parked.items[number], undefined);
    else
        taint_read(taint, gang, instruction, lane, region, offset, undefined);
}

void taint_local_access(Taint *taint, const Access *access) {
    Gang *gang = access->gang;
    const Instruction *instruction = access->instruction;
    bool stained = taint_any(taint, gang);
    if (!stained && !taint->gangs[gang->index].stacks)
        return;
    uint64_t *stacks = stack_bits(taint, gang), size = instruction->memory.bytes;
    int64_t start = access->region->bytes - gang->stacks;
    EACH_LANE(lane, &access->pattern->lanes) {
        int64_t offset = access->origin + access->pattern->offset[lane];
        uint64_t at = (uint64_t)(start + offset), undefined = bits_get(stacks, at, size);
        if (undefined && instruction->opcode != OP_STORE)
            read_stack(taint, gang, instruction, lane, access->region,
                       (uint64_t)offset - (uint64_t)lane * gang->block->stack_bytes, undefined);
        if (instruction->opcode == OP_LOAD || (!undefined && !stained))
            continue;
        undefined = taint_written(taint, gang, instruction, lane);
        bits_put(stacks, at, size, undefined);
        if (undefined && !access->region->name)
            park(taint, gang, instruction, lane, at);
    }
}

void taint_local_range(Taint *taint, Gang *gang, const Instruction *instruction, unsigned lane,
                       const Region *region, uint64_t offset, uint64_t size) {
    uint64_t start =
        (uint64_t)(region->bytes - gang->stacks) + (uint64_t)lane * gang->block->stack_bytes;
    const uint64_t *stacks = taint->gangs[gang->index].stacks;
    if (instruction->opcode == OP_DECLARE) {
        bits_fill(stack_bits(taint, gang), start + offset, size, true);
        return;
    }
    for (uint64_t at = offset; stacks && at < offset + size; at++)
        if (bits_get(stacks, start + at, 1)) {
            read_stack(taint, gang, instruction, lane, region, at, 1);
            return;
        }
}
