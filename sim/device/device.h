/* The GPUs that cusim can imitate. */
#ifndef SIM_DEVICE_H
#define SIM_DEVICE_H

#include "sim/base/base.h"

typedef struct Device {
    const char *name;    /* as --device takes it */
    const char *product; /* as cudaDeviceProp names it */
    unsigned major, minor;
    unsigned multiprocessors;
    unsigned clock_khz;
    bool lockstep; /* the lanes of a warp always advance together */

    uint64_t global_bytes;
    unsigned constant_bytes;
    unsigned local_bytes_per_thread;
    unsigned shared_bytes_per_block, shared_bytes_per_block_optin;
    unsigned shared_bytes_per_multiprocessor, reserved_shared_bytes_per_block;
    unsigned registers_per_thread, registers_per_block, registers_per_multiprocessor;

    unsigned threads_per_block, threads_per_multiprocessor, blocks_per_multiprocessor;
    Dim3 max_block, max_grid;
} Device;

/* Null if no device has that name. */
const Device *device_named(const char *name);

/* The rows of the table in order, then null. Row 0 is the default device. */
const Device *device_at(size_t index);

typedef enum OccupancyLimit {
    LIMITED_BY_BLOCKS,
    LIMITED_BY_WARPS,
    LIMITED_BY_REGISTERS,
    LIMITED_BY_SHARED_MEMORY,
} OccupancyLimit;

typedef struct Occupancy {
    unsigned blocks; /* resident at once on one multiprocessor */
    OccupancyLimit limit;
} Occupancy;

Occupancy device_occupancy(const Device *device, unsigned threads_per_block,
                           unsigned registers_per_thread, size_t shared_bytes);

#endif
