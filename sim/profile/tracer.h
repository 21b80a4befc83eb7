/* Follows the global accesses of one sampled block at a time through a model of its share of L1. */
#ifndef SIM_PROFILE_TRACER_H
#define SIM_PROFILE_TRACER_H

#include "sim/profile/counts.h"

typedef struct Tracer Tracer;

Tracer *tracer_create(const Profile *profile, Counts *counts);
void tracer_free(Tracer *tracer);

void tracer_begin_block(Tracer *tracer);

/* Each gang is followed through its first few turns at each instruction, and no further. */
void tracer_follow(Tracer *tracer, const SitePlan *site, const Access *access);

#endif
