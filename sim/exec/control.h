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
    slot->instructions += (uint64_t)terminator->basic_block_length * gang->active_warp_count;
    if (slot->tallies)
        tally_basic_block(gang, terminator, taken);
}

/* For a jump backwards: the state in which the lanes should begin their next lap. */
PathState begin_lap(Gang *gang, const Instruction *to);

/* They go on to `to`, unless other lanes are ready at or below it, or they are found to spin. */
static inline const Instruction *go_to(Gang *gang, const Instruction *from, const Instruction *to) {
    PathState state = to <= from ? begin_lap(gang, to) : PATH_READY;
    return state == PATH_READY && to < gang->stop_at ? to : gang_set_aside(gang, to, state);
}

/* Those in `taken`, which are some but not all, go to the branch's target, and the rest do not. */
const Instruction *diverge(Gang *gang, const Instruction *branch, const Lanes *taken);

static inline const Instruction *go_by_branch(Gang *gang, const Instruction *branch,
                                              const Lanes *taken) {
    bool all = lanes_equal(taken, &gang->active);
    return all || !lanes_any(taken) ? go_to(gang, branch, branch->next[!all])
                                    : diverge(gang, branch, taken);
}

#endif
