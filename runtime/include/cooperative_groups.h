/* Cooperative groups: blocks, grids, tiles of a block, and sets of a warp's lanes. */
#ifndef CUSIM_COOPERATIVE_GROUPS_H
#define CUSIM_COOPERATIVE_GROUPS_H
#pragma GCC system_header

#ifdef __CUDA__
#include "cusim/groups.h"
#include "cusim/groups_lanes.h"
#include "cusim/groups_tiles.h"
#endif

#endif
