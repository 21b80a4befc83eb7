/*
 * The assembler unrolls a short counted loop again: each lane makes its turns four at a time, then
 * two, then one, and the warp reconverges between these parts. Where lanes make different numbers
 * of turns, that changes which of them access memory together.
 */
#ifndef SIM_PROFILE_PTXAS_REGROUP_H
#define SIM_PROFILE_PTXAS_REGROUP_H

#include "sim/profile/ptxas/plan.h"

/* One gang in one such loop. */
typedef struct Regrouping Regrouping;

Regrouping *regrouping_create(const Program *program, const BasicBlock *loop);

/* Keeps an access until it is known which lanes the GPU would have made it with. */
void regrouping_hold(Regrouping *regrouping, const Access *access);

/* A pattern that was put together here has version 0. */
typedef void AccessCounter(void *context, const Access *access);

/* Ends a turn, after which the lanes in `staying` make another. */
void regrouping_turn(Regrouping *regrouping, const Lanes *active, const Lanes *staying,
                     AccessCounter *count, void *context);

#endif
