/*
 * The checker's second tier. It watches a launch that runs on one host thread, finds its races by
 * happens-before, to the byte, and follows undefined values through every memory space.
 */
#ifndef SIM_CHECK_DETECTOR_H
#define SIM_CHECK_DETECTOR_H

#include "sim/check/analysis/watch.h"
#include "sim/check/verdict/verdict.h"

typedef struct Detector Detector;

/* For one run of a launch. What it finds is added to the verdict. */
Detector *detector_create(Watch *watch, Verdict *verdict, bool lockstep);
Observer detector_observer(Detector *detector);
void detector_destroy(Detector *detector);

#endif
