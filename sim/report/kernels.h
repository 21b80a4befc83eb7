/* Each kernel's profile, summed over its launches as they finish. */
#ifndef SIM_REPORT_KERNELS_H
#define SIM_REPORT_KERNELS_H

#include "sim/report/values.h"

/* Empty when zeroed. */
typedef struct Kernels {
    struct KernelSum *sums;
} Kernels;

/* Returns how many launches of that kernel have been added, this one included. */
size_t kernels_add(Kernels *kernels, json_t *launch);

/* The record's "kernels". */
json_t *kernels_list(const Kernels *kernels);
void kernels_free(Kernels *kernels);

#endif
