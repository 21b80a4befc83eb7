/* Puts what the checker found into words. */
#ifndef SIM_WORDING_VERDICTS_H
#define SIM_WORDING_VERDICTS_H

#include "sim/check/verdict/verdict.h"
#include "sim/wording/phrases.h"

void word_verdict(const Scene *scene, const Verdict *verdict);

#endif
