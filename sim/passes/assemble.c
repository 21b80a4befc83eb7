/* Joins the finished functions into a Program, and notes what the scheduler must know of it. */
#include "sim/passes/flow.h"

#include <stdlib.h>

static uint32_t program_register(const Function *function, uint32_t reg) {
    return reg < COMMON_REGISTERS ? reg : function->first_register + reg;
}

static void bind_operands(const Function *function, Operand *operands, unsigned count) {
    for (Operand *operand = operands; operand < operands + count; operand++) {
        const Register *reg = &function->registers.items[operand->reg];
        *operand =
            (Operand){.reg = program_register(function, operand->reg),
                      .offset = reg->offset,
                      .step = (uint16_t)(reg->uniformity == VARIES ? reg->bytes * WARP_LANES : 0),
                      .bytes = reg->bytes};
    }
}

static bool add_inputs(RegisterSet set, const Instruction *instruction) {
    bool grew = false;
    for (unsigned n = 0; n < instruction->inputs; n++) {
        grew |= !set_has(set, instruction->in[n].reg);
        set_add(set, instruction->in[n].reg);
    }
    return grew;
}

static bool feeds(RegisterSet set, const Instruction *instruction) {
    for (unsigned o = 0; o < instruction->outputs; o++)
        if (set_has(set, instruction->out[o].reg))
            return true;
    return false;
}

/* The registers that can change control, or memory in a loop. A count of attempts cannot. */
static RegisterSet find_steering(const Function *function) {
    RegisterSet steering = set_create(function);
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t position = function->nodes.count; position--;) {
            const Node *node = function->nodes.items[position];
            for (size_t i = node->code.count; i--;) {
                const Instruction *instruction = &node->code.items[i];
                if (instruction->opcode >= OP_JUMP || instruction->opcode == OP_ATOMIC ||
                    (instruction->opcode == OP_STORE && node->loop_depth) ||
                    instruction->memory.call_frame || feeds(steering, instruction))
                    grew |= add_inputs(steering, instruction);
            }
        }
    }
    return steering;
}

static bool is_poll(const Instruction *instruction) {
    return accesses_memory(instruction) && instruction->outputs &&
           instruction->memory.order != ORDER_PLAIN;
}

static bool loop_polls(const Function *function, const Node *head, RegisterSet steering,
                       bool callees_poll) {
    for (uint32_t position = head->position; position <= head->latch->position; position++) {
        const Node *node = function->nodes.items[position];
        if (node->return_token && callees_poll)
            return true;
        EACH(instruction, node->code)
            if (is_poll(instruction) && feeds(steering, instruction))
                return true;
    }
    return false;
}

static BasicBlock describe_block(const Function *function, const Node *node, RegisterSet steering,
                                 bool callees_poll) {
    BasicBlock block = {.count = (uint32_t)node->code.count,
                        .loop_depth = node->loop_depth,
                        .heads_loop = node->latch != NULL,
                        .polls = node->latch && loop_polls(function, node, steering, callees_poll)};
    EACH_REGISTER(reg, node->live_in, function) {
        const Register *live = &function->registers.items[reg];
        if (live->uniformity == UNIFORM)
            PUSH(block.live_uniforms, live->offset);
        if (node->latch && live->uniformity != INVARIANT && live->law == LAW_NONE &&
            set_has(steering, reg))
            PUSH(block.steering, program_register(function, reg));
    }
    return block;
}

static void link_terminator(const Function *function, const Node *node, Program *program) {
    Instruction *last = &program->code.items[program->code.count - 1];
    if (node->successors[0])
        last->target = function->first_block + node->successors[0]->position;
    if (node->successors[1])
        last->otherwise = function->first_block + node->successors[1]->position;
    if (node->return_token)
        PUSH(program->destinations, ((Destination){node->return_token, last->target}));
    if (node->callee)
        last->target = node->callee->first_block;
}

/* Returns whether the function polls memory. */
static bool append_function(const Function *function, Program *program, bool callees_poll) {
    RegisterSet steering = find_steering(function), read = set_create(function);
    bool polls = false;
    EACH(node, function->nodes) {
        BasicBlock block = describe_block(function, *node, steering, callees_poll);
        block.first = (uint32_t)program->code.count;
        program->has_loops |= block.heads_loop;
        EACH(original, (*node)->code) {
            Instruction instruction = *original;
            add_inputs(read, original);
            polls |= is_poll(original);
            if (original->opcode == OP_COMPUTE || original->opcode == OP_BRANCH)
                instruction.sketched =
                    function->registers
                        .items[(original->outputs ? original->out : original->in)->reg]
                        .sketched;
            bind_operands(function, instruction.in, MAX_INPUTS);
            bind_operands(function, instruction.out, instruction.outputs);
            instruction.basic_block = (uint32_t)program->blocks.count;
            instruction.block_length = block.count;
            PUSH(program->code, instruction);
        }
        PUSH(program->blocks, block);
        link_terminator(function, *node, program);
    }
    for (uint32_t reg = 0; reg < function->registers.count; reg++) {
        PUSH(program->registers, function->registers.items[reg]);
        if (reg != ZERO && set_has(read, reg) && function->registers.items[reg].origin != COMPUTED)
            PUSH(program->preset, program_register(function, reg));
    }
    return polls;
}

/* Blocks may run in any order if their only dealings are one kind of blind, commuting atomic. */
static bool order_matters(const Program *program) {
    const Operation *kind = NULL;
    EACH(instruction, program->code) {
        Space space = instruction->memory.space;
        if (!accesses_memory(instruction) || instruction->memory.order == ORDER_PLAIN ||
            (space != SPACE_GLOBAL && space != SPACE_GENERIC))
            continue;
        if (instruction->opcode != OP_ATOMIC || instruction->outputs ||
            !operation_commutes(instruction->operation) || (kind && kind != instruction->operation))
            return true;
        kind = instruction->operation;
    }
    return false;
}

void assemble(Function *const *functions, size_t count, Program *program) {
    uint32_t blocks = 0, registers = 0;
    for (size_t f = 0; f < count; f++) {
        functions[f]->first_block = blocks;
        functions[f]->first_register = registers;
        blocks += (uint32_t)functions[f]->nodes.count;
        registers += (uint32_t)functions[f]->registers.count;
    }
    PUSH(program->preset, ZERO);
    bool callees_poll = false;
    for (size_t f = 0; f < count; f++)
        callees_poll |= append_function(functions[f], program, callees_poll);
    program->entry = functions[count - 1]->first_block;
    program->order_matters = order_matters(program);
}

void program_free(Program *program) {
    if (!program)
        return;
    EACH(block, program->blocks) {
        free(block->live_uniforms.items);
        free(block->steering.items);
    }
    free(program->code.items);
    free(program->blocks.items);
    free(program->registers.items);
    free(program->destinations.items);
    free(program->parameters.items);
    free(program->shared.items);
    free(program->locals.items);
    free(program->preset.items);
    free(program->once_per_launch.items);
    free(program->once_per_block.items);
    free(program->provisos.items);
    free(program);
}
