/* What runs each kind of instruction. bind.c chooses among them once, after decoding. */
#ifndef SIM_EXEC_HANDLERS_H
#define SIM_EXEC_HANDLERS_H

#include "sim/exec/path.h"

void bind_program(Program *program, const VectorKit *kit);

/* compute.c */
Handler run_foreseen, run_compute, run_uniform_compute, run_rounded_compute;
Handler run_clock, run_sleep, run_active_mask, run_undefined, run_declare;

/* access.c, services.c, fetch.c */
Handler run_access, run_fence, run_service, run_texture;

/* control.c, collective.c, barrier.c */
Handler run_jump, run_branch, run_uniform_branch, run_dispatch, run_trap, run_exit;
Handler run_collective, run_barrier, run_grid_barrier;

void tally_basic_block(Gang *gang, const Instruction *terminator, const Lanes *taken);

/* Every terminator calls this first. */
static inline void end_basic_block(Gang *gang, const Instruction *terminator, const Lanes *taken) {
    BlockSlot *slot = slot_of(gang);
    slot->instructions += (uint64_t)terminator->block_length * gang->active_warp_count;
    if (slot->tallies)
        tally_basic_block(gang, terminator, taken);
}

/* The running lanes leave a terminator: returns what its Handler should. */
const Instruction *go_to(Gang *gang, const Instruction *from, const Instruction *to);

#endif
