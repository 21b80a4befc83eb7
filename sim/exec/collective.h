/*
 * Shuffles, votes and __syncwarp(). Each lane offers its operands and waits. Once every lane of its
 * mask has offered the same or has exited, they meet and all get their results.
 */
#ifndef SIM_EXEC_COLLECTIVE_H
#define SIM_EXEC_COLLECTIVE_H

#include "sim/exec/slot.h"

/* The running lanes come to a collective. Returns as go_to() does. */
const Instruction *collective_attend(Gang *gang, const Instruction *instruction);

/* Lets go the lanes whose partners have all arrived. */
void collectives_resolve(Gang *gang);

/* Nothing else in the block can run: lets waiting lanes meet without the rest. False if none. */
bool collectives_force(BlockSlot *slot);

#endif
