/* Live intervals, and from them the register pressure that decides a kernel's occupancy. */
#include "sim/passes/flow.h"

/* What a GPU thread needs beyond its live values, and the least and most that it is given. */
enum { SPARE_REGISTERS = 6, MIN_REGISTERS = 16, MAX_REGISTERS = 255 };

static void extend(Function *function, uint32_t reg, uint32_t time, bool crosses_blocks) {
    Lifetime *lifetime = &function->registers.items[reg].lifetime;
    if (!lifetime->used)
        lifetime->start = time;
    lifetime->used = true;
    lifetime->end = time;
    lifetime->crosses_blocks |= crosses_blocks;
}

/* Returns the time after the node. */
static uint32_t walk(Function *function, const Node *node, uint32_t time) {
    EACH_REGISTER(reg, node->live_in, function)
        extend(function, reg, time, true);
    EACH(instruction, node->code) {
        for (unsigned n = 0; n < instruction->inputs; n++)
            extend(function, instruction->in[n].reg, time, false);
        /* A barrier or collective writes its results later, when other lanes may be running. */
        for (unsigned o = 0; o < instruction->outputs; o++)
            extend(function, instruction->out[o].reg, time + 1, is_terminator(instruction));
        time += 2;
    }
    EACH_REGISTER(reg, node->live_out, function)
        extend(function, reg, time - 1, true);
    return time;
}

/* The most 32-bit values alive at once. Constants and arguments are operands on a GPU. */
static uint32_t peak_pressure(const Function *function, uint32_t end) {
    int32_t *change = arena_allocate(function->arena, end + 1, sizeof *change), live = 0, peak = 0;
    for (uint32_t reg = COMMON_REGISTERS; reg < function->registers.count; reg++) {
        const Register *value = &function->registers.items[reg];
        if (!value->lifetime.used || value->uniformity == INVARIANT)
            continue;
        change[value->lifetime.start] += value->bytes / 4;
        change[value->lifetime.end + 1] -= value->bytes / 4;
    }
    for (uint32_t time = 0; time < end; time++)
        peak = (live += change[time]) > peak ? live : peak;
    return (uint32_t)peak;
}

uint32_t find_lifetimes(Function *function) {
    uint32_t time = 0;
    find_live_registers(function);
    EACH(node, function->nodes)
        time = walk(function, *node, time);
    uint32_t estimate = (uint32_t)round_up(peak_pressure(function, time) + SPARE_REGISTERS, 2);
    return estimate < MIN_REGISTERS   ? MIN_REGISTERS
           : estimate > MAX_REGISTERS ? MAX_REGISTERS
                                      : estimate;
}
