/* Allocation in stream order. */
#ifndef RUNTIME_MEMORY_POOLS_H
#define RUNTIME_MEMORY_POOLS_H

#include "runtime/core/runtime.h"

/* Lets the queued frees happen, if an allocation of this size would otherwise pile up on them. */
void pools_make_room(size_t size);

bool pools_have_lent(const Allocation *allocation);

/* For each allocation that is freed, whether or not it came from a pool. */
void pools_forget(const Allocation *allocation);

#endif
