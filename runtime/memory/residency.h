/*
 * Which side holds each page of managed memory. The bytes themselves never move: this only counts
 * the faults that a GPU would take, and charges their time.
 *
 * With --profile, a page moves when it is touched. Otherwise a whole allocation moves, to the
 * device when a kernel's argument points into it and back when the host touches it.
 */
#ifndef RUNTIME_MEMORY_RESIDENCY_H
#define RUNTIME_MEMORY_RESIDENCY_H

#include "runtime/races/hazards.h"

void residency_add(Allocation *allocation);

/* Puts its counts in the record. Does nothing for other kinds of memory. */
void residency_remove(Allocation *allocation);
void residency_report_all(void);

bool residency_wants_footprints(void);
bool residency_host_may_fault(void);

void residency_kernel(Task *task, const GpuOutcome *outcome);
void residency_device(Task *task, Allocation *allocation, const Span *span, bool writes);

/* Narrows `alike` to where a repeat of the access would not fault. */
void residency_host(const HostAccess *access, Interval *alike);

#endif
