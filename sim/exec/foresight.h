/*
 * Computes the registers that have a Law, before a block's first instruction.
 *
 * In most blocks no index wraps around and no bounds test cuts through a gang. Such a gang is
 * regular: its tests come out alike in all lanes, and its accesses have the shapes that they had
 * before. Then the first warp of each sketched register tells all, and the rest is left undone.
 */
#ifndef SIM_EXEC_FORESIGHT_H
#define SIM_EXEC_FORESIGHT_H

#include "sim/exec/block.h"

/* How far a register's lanes lie from its first. That is the same in every regular gang. */
typedef struct Spread {
    uint32_t below, above;
} Spread;

/* Both follow the filling of the preset registers. */
void foresee_launch(Gang *gang);
void foresee_block(Gang *gang);

/* Computes what sketching has left undone. */
void foresee_every_lane(Gang *gang);

#endif
