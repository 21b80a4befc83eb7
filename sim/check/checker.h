/*
 * Checks launches for races and undefined values, in two tiers.
 *
 * A launch first runs on all workers under the filter. If the filter cannot vouch for it, its
 * writes are undone and it runs again on one worker, under the detector. Only the detector makes
 * findings, so they do not depend on the number of workers.
 *
 *     checker_begin(checker, &launch, false);
 *     do
 *         run the launch, with what checker_attempt() asks for
 *     while (checker_retry(checker, &result));
 */
#ifndef SIM_CHECK_CHECKER_H
#define SIM_CHECK_CHECKER_H

#include "sim/check/journal/journal.h"
#include "sim/check/verdict/verdict.h"
#include "sim/machine/machine.h"

typedef struct Checker Checker;

/* The journal is left holding the last attempt's writes, for the caller to commit or undo. */
Checker *checker_create(Machine *machine, Journal *journal);
void checker_destroy(Checker *checker);

/* False if the kernel may talk to the host, or free heap blocks that are older than the launch. */
bool checker_can_undo(Checker *checker, const Program *program);

/* Takes back the last attempt's writes and allocations. */
void checker_undo(Checker *checker);

/* With `once`, the first attempt is the last. */
void checker_begin(Checker *checker, const Launch *launch, bool once);

/* Returns the observer for the next attempt, and lowers *jobs if it has to. */
Observer checker_attempt(Checker *checker, unsigned *jobs);

/* True if the attempt has been undone, and another is needed. */
bool checker_retry(Checker *checker, const LaunchResult *result);

/* Valid until the next launch begins. */
const Verdict *checker_verdict(const Checker *checker);

#endif
