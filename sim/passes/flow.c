/* Building a function's graph, and finding where its registers are live. */
#include "sim/passes/flow.h"

#include <string.h>

static size_t set_words(const Function *function) {
    return (function->registers.count + 63) / 64;
}

RegisterSet set_create(const Function *function) {
    return arena_allocate(function->arena, set_words(function), sizeof(uint64_t));
}

uint32_t set_next(const uint64_t *set, uint32_t reg, size_t limit) {
    for (; reg < limit; reg = (reg | 63) + 1)
        if (set[reg / 64] >> reg % 64)
            return reg + (uint32_t)__builtin_ctzll(set[reg / 64] >> reg % 64);
    return (uint32_t)limit;
}

Node *node_create(Function *function) {
    Node *node = arena_allocate(function->arena, 1, sizeof *node);
    node->position = (uint32_t)function->nodes.count;
    ARENA_PUSH(function->arena, function->nodes, node);
    return node;
}

void node_insert(Function *function, Node *node, size_t position, const Instruction *instruction) {
    ARENA_PUSH(function->arena, node->code, *instruction);
    Instruction *at = &node->code.items[position];
    memmove(at + 1, at, (node->code.count - 1 - position) * sizeof *at);
    *at = *instruction;
}

uint32_t register_create(Function *function, Register model) {
    ARENA_PUSH(function->arena, function->registers, model);
    return (uint32_t)function->registers.count - 1;
}

Instruction copy_instruction(const Function *function, uint32_t to, uint32_t from) {
    const char *name = function->registers.items[to].bytes == 8 ? "mov.u64" : "mov.u32";
    return (Instruction){.opcode = OP_COMPUTE,
                         .operation = operation_named(name),
                         .out = {{.reg = to}},
                         .outputs = 1,
                         .in = {{.reg = from}},
                         .inputs = 1};
}

Instruction frame_access(const Function *function, Opcode opcode, uint32_t reg, uint32_t offset) {
    uint8_t bytes = function->registers.items[reg].bytes;
    Instruction access = {.opcode = opcode,
                          .in = {[BASE] = {.reg = function->frame}},
                          .inputs = DATA,
                          .memory = {.space = SPACE_LOCAL,
                                     .offset = offset,
                                     .element_bytes = bytes,
                                     .bytes = bytes,
                                     .call_frame = true}};
    if (opcode == OP_LOAD)
        access.out[access.outputs++].reg = reg;
    else
        access.in[access.inputs++].reg = reg;
    return access;
}

/* Turns the set of registers live after the node into those live before it. */
static void step_backwards(const Function *function, const Node *node, RegisterSet live) {
    for (size_t i = node->code.count; i--;) {
        const Instruction *instruction = &node->code.items[i];
        for (unsigned o = 0; o < instruction->outputs; o++)
            set_remove(live, instruction->out[o].reg);
        for (unsigned n = 0; n < instruction->inputs; n++) {
            uint32_t reg = instruction->in[n].reg;
            if (reg >= COMMON_REGISTERS && function->registers.items[reg].origin == COMPUTED)
                set_add(live, reg);
        }
    }
}

/* Only registers that the function computes for itself count as live. */
void find_live_registers(Function *function) {
    size_t words = set_words(function), bytes = words * sizeof(uint64_t);
    RegisterSet live = set_create(function);
    EACH(node, function->nodes) {
        (*node)->live_in = set_create(function);
        (*node)->live_out = set_create(function);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t position = function->nodes.count; position--;) {
            Node *node = function->nodes.items[position];
            for (unsigned s = 0; s < 2; s++)
                for (size_t w = 0; node->successors[s] && w < words; w++)
                    node->live_out[w] |= node->successors[s]->live_in[w];
            memcpy(live, node->live_out, bytes);
            step_backwards(function, node, live);
            changed |= memcmp(live, node->live_in, bytes) != 0;
            memcpy(node->live_in, live, bytes);
        }
    }
}

/* The node that a call returns to first recovers the frame's address. */
static uint32_t save_around(Function *function, Node *call, uint32_t offset) {
    EACH_REGISTER(reg, call->live_out, function) {
        offset = (uint32_t)round_up(offset, function->registers.items[reg].bytes);
        Instruction save = frame_access(function, OP_STORE, reg, offset);
        Instruction restore = frame_access(function, OP_LOAD, reg, offset);
        save.source = restore.source = terminator(call)->source;
        node_insert(function, call, call->code.count - 1, &save);
        node_insert(function, call->successors[0], 1, &restore);
        offset += function->registers.items[reg].bytes;
    }
    return offset;
}

/* A function has one set of registers, so if a call can re-enter it they go on the stack. */
void save_across_calls(Function *function) {
    uint32_t start = function->frame_bytes;
    find_live_registers(function);
    EACH(node, function->nodes) {
        uint32_t end = (*node)->return_token ? save_around(function, *node, start) : start;
        if (end > function->frame_bytes)
            function->frame_bytes = end;
    }
}
