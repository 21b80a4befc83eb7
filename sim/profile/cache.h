/* Follows the global accesses of one sampled block at a time through a model of its share of L1. */
#ifndef SIM_PROFILE_CACHE_H
#define SIM_PROFILE_CACHE_H

#include "sim/profile/counts.h"

typedef struct Cache Cache;

Cache *cache_create(const Profile *profile, Counts *counts);
void cache_free(Cache *cache);

void cache_begin_block(Cache *cache);

/* Each gang is followed through its first few turns at each instruction, and no further. */
void cache_follow(Cache *cache, const SitePlan *site, const Access *access);

#endif
