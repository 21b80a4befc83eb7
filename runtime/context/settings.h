/* The limits that a program can set for a device. */
#ifndef RUNTIME_CONTEXT_SETTINGS_H
#define RUNTIME_CONTEXT_SETTINGS_H

#include "runtime/context/context.h"

void settings_reset(Context *context);

/* Fails unless the device has this limit. */
cudaError_t limit_check(Context *context, enum cudaLimit limit);

/* Refuses a value, or changes it to the one that takes effect. */
cudaError_t limit_adjust(Context *context, enum cudaLimit limit, size_t *value);

#endif
