/* The shortest story of a race: at most one read and one write by each party, as they happened. */
#ifndef SIM_CHECK_VERDICT_STORY_H
#define SIM_CHECK_VERDICT_STORY_H

#include "sim/check/verdict/verdict.h"

/*
 * Tells what came before the running instruction, which is the second party's. `simultaneous` if
 * it is the first party's too; `value_stands` if memory still holds what the first party read or
 * wrote; `read` if the second party has read that same value with this instruction.
 */
void story_begin(Race *race, bool simultaneous, bool value_stands, const Instruction *read);

/* Before every access: adds it to the stories that it belongs to. */
void stories_follow(Verdict *verdict, const Access *access);

/* After a barrier, what the block's threads do is another story. */
void stories_end(Verdict *verdict, uint64_t block);

/*
 * If the accesses happened to run in the order that the author must have meant, puts them in the
 * one that goes wrong, without the values that would then differ. Returns whether it did.
 */
bool story_rearrange(Race *race);

/* For an update that was lost, of the form x += y: what x would be had the two taken turns. */
bool story_expected(const Race *race, const Program *program, uint64_t *value);

#endif
