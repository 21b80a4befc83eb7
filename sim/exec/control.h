/*
 * How the running lanes leave a basic block. A function that returns an instruction returns the
 * one that the active lanes run next, or null if they have been set aside.
 */
#ifndef SIM_EXEC_CONTROL_H
#define SIM_EXEC_CONTROL_H

#include "sim/exec/path.h"

void tally_basic_block(Gang *gang, const Instruction *terminator, const Lanes *taken);

/* Comes first at every terminator. `taken` is null unless that is an OP_BRANCH. */
static inline void end_basic_block(Gang *gang, const Instruction *terminator, const Lanes *taken) {
    BlockSlot *slot = slot_of(gang);
    slot->instructions += (uint64_t)terminator->block_length * gang->active_warp_count;
    if (slot->tallies)
        tally_basic_block(gang, terminator, taken);
}

/* They go on to `to`, unless other lanes are ready at or below it, or they are found to spin. */
const Instruction *go_to(Gang *gang, const Instruction *from, const Instruction *to);

/* Those in `taken` go to the branch's target, and the rest the other way. */
const Instruction *go_both_ways(Gang *gang, const Instruction *branch, const Lanes *taken);

#endif
