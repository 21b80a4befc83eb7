/* Puts the engine's Problems into words. */
#ifndef SIM_WORDING_PROBLEMS_H
#define SIM_WORDING_PROBLEMS_H

#include "sim/wording/phrases.h"

void word_problems(const Scene *scene, const LaunchResult *result);

#endif
