/* __syncthreads() and the numbered barriers of a block. A thread that has exited has arrived. */
#ifndef SIM_EXEC_BARRIER_H
#define SIM_EXEC_BARRIER_H

#include "sim/exec/slot.h"

/* The running lanes arrive at a barrier for the whole block. Returns as go_to() does. */
const Instruction *barrier_arrive(Gang *gang, const Instruction *instruction, unsigned number);

/* Those of one warp arrive at a barrier for `expected` threads, or with 0 for all. */
void barrier_arrive_warp(Gang *gang, const Instruction *instruction, unsigned warp, unsigned number,
                         uint32_t expected);

/* Opens each barrier at which all the block's threads have arrived. False if there is none. */
bool barriers_open(BlockSlot *slot);

void barriers_reset(BlockSlot *slot);

/* Whether all the block's threads wait at a barrier of the whole grid. */
bool grid_barrier_reached(BlockSlot *slot);

/* For blocks that all have. */
void grid_barrier_open(const BlockSlots *slots);

#endif
