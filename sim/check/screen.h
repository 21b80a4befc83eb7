/*
 * The checker's first tier. It runs on all workers at once and proves that a launch is free of
 * races and of undefined values, as most are. It knows only barriers and __syncwarp, and abandons
 * the launch at the first thing that it cannot vouch for.
 */
#ifndef SIM_CHECK_SCREEN_H
#define SIM_CHECK_SCREEN_H

#include "sim/check/watch.h"

typedef struct Screen Screen;

Screen *screen_create(Watch *watch);
void screen_destroy(Screen *screen);

/* For one run of a launch. */
Observer screen_begin(Screen *screen);
bool screen_passed(const Screen *screen);

#endif
