/* Judges an access against the history of the cell that it touches. */
#ifndef SIM_CHECK_CONFLICT_H
#define SIM_CHECK_CONFLICT_H

#include "sim/check/order.h"
#include "sim/check/verdict.h"

/* A mark that is about to be made, and its surroundings. */
typedef struct Visit {
    const BlockOrder *order;
    Verdict *verdict;
    Gang *gang;
    const Instruction *instruction;
    const Region *region;
    const Access *access; /* null for a side access, which only reads */
    int64_t cell_start;   /* as an offset in the region; negative if the region begins mid-cell */
    History *history;
    Mark mark;
    uint32_t lanes; /* all that the mark speaks for */
} Visit;

/* Adds any races to the verdict, and the mark to the history. */
void visit_judge(Visit *visit);

#endif
