/* The allocations that the host makes. Every function here needs the lock, but the last. */
#ifndef RUNTIME_MEMORY_ALLOCATIONS_H
#define RUNTIME_MEMORY_ALLOCATIONS_H

#include "runtime/core/runtime.h"

/* In Allocation.flags, above the API's own. */
enum { FREE_IS_QUEUED = 1 << 30 };

/* The size is not 0. */
cudaError_t allocation_create(MemoryKind kind, size_t size, Allocation **allocation);

/* At once: the caller has waited for the work that uses it. */
void allocation_destroy(Allocation *allocation, const void *site);

/* The live allocation that begins at the pointer and that `freed_with` is the right way to free. */
cudaError_t allocation_to_free(const void *pointer, const char *freed_with,
                               Allocation **allocation);

/* Stops the run if --max-memory has refused an allocation. */
void allocations_enforce_ceiling(const void *site);

void allocations_reset(void);
void allocations_report_leaks(void);

/* Makes a finding of the host's segmentation fault, if CUDA has to do with it. */
void allocations_explain_fault(uint64_t address, const void *site);

#endif
