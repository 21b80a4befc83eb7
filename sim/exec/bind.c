#include "sim/exec/handlers.h"

static Handler *const HANDLERS[] = {
    [OP_COMPUTE] = run_compute,
    [OP_LOAD] = run_access,
    [OP_STORE] = run_access,
    [OP_ATOMIC] = run_access,
    [OP_FENCE] = run_fence,
    [OP_TEXTURE] = run_texture,
    [OP_CLOCK] = run_clock,
    [OP_SLEEP] = run_sleep,
    [OP_ACTIVE_MASK] = run_active_mask,
    [OP_UNDEFINED] = run_undefined,
    [OP_DECLARE] = run_declare,
    [OP_SERVICE] = run_service,
    [OP_JUMP] = run_jump,
    [OP_BRANCH] = run_branch,
    [OP_DISPATCH] = run_dispatch,
    [OP_COLLECTIVE] = run_collective,
    [OP_BARRIER] = run_barrier,
    [OP_GRID_BARRIER] = run_grid_barrier,
    [OP_TRAP] = run_trap,
    [OP_EXIT] = run_exit,
};

static Handler *handler_for(const Program *program, const Instruction *instruction) {
    if (instruction->opcode == OP_BRANCH && !instruction->in[0].step)
        return run_uniform_branch;
    if (instruction->opcode != OP_COMPUTE)
        return HANDLERS[instruction->opcode];
    if (program->registers.items[instruction->out[0].reg].law != LAW_NONE)
        return run_foreseen;
    if (instruction->rounding != ROUND_NEAREST)
        return run_rounded_compute;
    return instruction->out[0].step ? run_compute : run_uniform_compute;
}

void bind_program(Program *program, const VectorKit *kit) {
    for (size_t index = program->code.count; index--;) {
        Instruction *instruction = &program->code.items[index], *after = instruction + 1;
        instruction->run = handler_for(program, instruction);
        if (instruction->run == run_foreseen)
            instruction->next[0] = after->run == run_foreseen ? after->next[0] : after;
        if (instruction->opcode == OP_COMPUTE)
            instruction->loop = operation_loop(instruction->operation, kit->set);
        if (instruction->opcode >= OP_JUMP) {
            instruction->next[0] = block_start(program, instruction->target);
            instruction->next[1] = block_start(program, instruction->otherwise);
        }
    }
}
