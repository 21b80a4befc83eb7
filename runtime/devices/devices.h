/* The contexts of the process: putting one together, starting it afresh, and taking it apart. */
#ifndef RUNTIME_DEVICES_DEVICES_H
#define RUNTIME_DEVICES_DEVICES_H

#include "runtime/context/context.h"

/* Reads the options and makes the first context, once. It needs no lock. */
void devices_start(void);

/* The context that the calling thread's calls go to. */
static inline Context *devices_current(void) {
    return process.contexts.items[0];
}

/* It has all that is registered loaded, and shares nothing with any other but the record. */
Context *context_create(const Device *device);

/* As cudaDeviceReset does: graphs, pools and the attributes of kernels outlive it. */
void context_reset(Context *context);

/* Waits for its work, and frees all of it. */
void context_destroy(Context *context);

#endif
