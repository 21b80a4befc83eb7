/*
 * Tells waiting from working. Lanes that come back to the same loop with the same values in every
 * register that steers them, while memory has not changed, will do so until it does.
 */
#ifndef SIM_EXEC_SPIN_H
#define SIM_EXEC_SPIN_H

#include "sim/exec/path.h"

/* A loop that does not poll is looked at only this often, which must be a power of two. */
enum { LAPS_BETWEEN_LOOKS = 1024 };

/* The state in which the running lanes should begin the loop's next lap. */
PathState spin_judge(Gang *gang, const Instruction *head);

/* Readies the lanes that yielded, and those that spin if memory has changed. False if none. */
bool spinners_wake(BlockSlot *slot);

#endif
