/* Jumps, branches, calls and exits: where lanes part and meet again. */
#include "sim/exec/collective.h"
#include "sim/exec/handlers.h"
#include "sim/exec/problems.h"
#include "sim/exec/spin.h"

#include <stdlib.h>

void tally_basic_block(Gang *gang, const Instruction *terminator, const Lanes *taken) {
    uint64_t spent = (uint64_t)terminator->block_length * gang->active_warp_count;
    BlockSlot *slot = slot_of(gang);
    Grid *grid = slot->grid;
    NOTIFY(slot, basic_block, gang, terminator, taken);
    if (grid->block_cycles)
        EACH_BIT(warp, gang->active_warps)
            gang->clocks[warp] += grid->block_cycles[terminator->basic_block];
    if (grid->launch->max_instructions &&
        (grid->instructions += spent) > grid->launch->max_instructions) {
        grid_halt(grid, PROBLEM_INSTRUCTION_LIMIT);
        gang->stop_at = grid->program->code.items;
    }
}

/* Code that runs for long must go backwards, so this is where it can be stopped. */
static PathState begin_lap(Gang *gang, const Instruction *to) {
    const BasicBlock *head = &gang->block->program->blocks.items[to->basic_block];
    if (++gang->laps % LAPS_BETWEEN_LOOKS && !head->polls)
        return PATH_READY;
    if (!grid_goes_on(slot_of(gang)->grid)) {
        gang->stop_at = to;
        return PATH_READY;
    }
    return head->heads_loop ? spin_judge(gang, to) : PATH_READY;
}

const Instruction *go_to(Gang *gang, const Instruction *from, const Instruction *to) {
    PathState state = to <= from ? begin_lap(gang, to) : PATH_READY;
    return state == PATH_READY && to < gang->stop_at ? to : gang_set_aside(gang, to, state);
}

const Instruction *run_jump(Gang *gang, const Instruction *instruction) {
    end_basic_block(gang, instruction, NULL);
    return go_to(gang, instruction, instruction->next[0]);
}

const Instruction *run_uniform_branch(Gang *gang, const Instruction *instruction) {
    static const Lanes none;
    bool holds = *(const uint32_t *)(gang->registers + instruction->in[0].offset) >> 31;
    end_basic_block(gang, instruction, holds ? &gang->active : &none);
    return go_to(gang, instruction, instruction->next[!holds]);
}

const Instruction *run_branch(Gang *gang, const Instruction *instruction) {
    if (instruction->sketched && gang->regular)
        return run_uniform_branch(gang, instruction);
    Lanes sides[2];
    gang->kit->holding(gang, gang->registers + instruction->in[0].offset, &sides[0]);
    sides[1] = lanes_without(gang->active, &sides[0]);
    end_basic_block(gang, instruction, &sides[0]);
    for (unsigned side = 0; side < 2; side++)
        if (!lanes_any(&sides[!side]))
            return go_to(gang, instruction, instruction->next[side]);

    bool first = instruction->next[1] < instruction->next[0];
    path_set_aside(gang, &sides[!first], instruction->next[!first], PATH_READY);
    gang_activate(gang, &sides[first]);
    return go_to(gang, instruction, instruction->next[first]);
}

static int compare_token(const void *key, const void *entry) {
    uint64_t token = *(const uint64_t *)key, other = ((const Destination *)entry)->token;
    return (token > other) - (token < other);
}

/* Null if the token is not a function's address, for a call, or a call's number, for a return. */
static const Instruction *destination(const Program *program, uint64_t token, bool calls) {
    if (calls != ((token & WINDOW_MASK) == FUNCTION_WINDOW) || !program->destinations.count)
        return NULL;
    const Destination *found = bsearch(&token, program->destinations.items,
                                       program->destinations.count, sizeof *found, compare_token);
    return found ? block_start(program, found->basic_block) : NULL;
}

const Instruction *run_dispatch(Gang *gang, const Instruction *instruction) {
    const Operand *tokens = &instruction->in[0];
    end_basic_block(gang, instruction, NULL);
    gang->returns++;
    for (;;) {
        uint64_t token = lane_value(gang, tokens, gang->first_lane);
        Lanes alike = lanes_with_value(gang, tokens, &gang->active, token);
        const Instruction *to = destination(gang->block->program, token, tokens->bytes == 8);
        if (!to)
            return stop_with(gang, &alike,
                             (Problem){PROBLEM_BAD_CALL, instruction, .address = token});
        Lanes others = lanes_without(gang->active, &alike);
        if (!lanes_any(&others))
            return go_to(gang, instruction, to);
        path_set_aside(gang, &alike, to, PATH_READY);
        gang_activate(gang, &others);
    }
}

const Instruction *run_trap(Gang *gang, const Instruction *instruction) {
    ProblemKind kind =
        instruction->variant == TRAP_STACK_OVERFLOW ? PROBLEM_STACK_OVERFLOW : PROBLEM_TRAP;
    end_basic_block(gang, instruction, NULL);
    return stop_with(gang, &gang->active, (Problem){.kind = kind, .instruction = instruction});
}

const Instruction *run_exit(Gang *gang, const Instruction *instruction) {
    end_basic_block(gang, instruction, NULL);
    gang->live = lanes_without(gang->live, &gang->active);
    if (lanes_any(&gang->offering))
        collectives_resolve(gang);
    return NULL;
}
