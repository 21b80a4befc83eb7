/*
 * The memory through which a run's processes reach whoever keeps its record. Each has a channel of
 * two rings. What it has put there outlives it, however it dies, and costs it no system call.
 */
#ifndef SIM_EVENTS_HUB_H
#define SIM_EVENTS_HUB_H

#include "sim/base/base.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

/* Holds the hub's address, for the processes that `cusim run` starts and for theirs. */
#define HUB_VARIABLE "CUSIM_HUB"

enum { HUB_CHANNELS = 128, RING_BYTES = 64 * 1024 };

/* A queue of bytes with one writer and one reader, neither of which ever holds the other up. */
typedef struct Ring {
    _Alignas(CACHE_LINE) _Atomic uint64_t written;
    _Alignas(CACHE_LINE) _Atomic uint64_t read;
    uint8_t bytes[RING_BYTES];
} Ring;

/* These move as many of the bytes as they can now, and return how many that was. */
size_t ring_put(Ring *ring, const void *bytes, size_t size);
size_t ring_take(Ring *ring, void *bytes, size_t size);

typedef struct HubChannel {
    sem_t progress;        /* the collector has taken or put something */
    atomic_bool abandoned; /* it can make no sense of the events any more */
    Ring events, answers;
} HubChannel;

typedef struct Hub {
    uint64_t protocol;
    pid_t owner;
    double began;                      /* by wall_seconds(); --timeout counts from here */
    atomic_bool closed;                /* the record is finished */
    atomic_bool killed;                /* and so are the processes that were left */
    atomic_uint outsiders;             /* processes that report by themselves instead */
    sem_t bell;                        /* wakes the collector */
    _Atomic pid_t users[HUB_CHANNELS]; /* 0 where the channel is free */
    HubChannel channels[HUB_CHANNELS];
} Hub;

/* Failing is fatal. `address` becomes the value for HUB_VARIABLE. */
Hub *hub_create(int *address);

/* The hub that the environment names, or null if there is none that this process can use. */
Hub *hub_inherited(void);

/* A channel for this process, or null if the hub is closed or full. */
HubChannel *hub_join(Hub *hub);

/* Frees the channel of a process that is gone. */
void hub_release(Hub *hub, size_t channel);

bool process_exists(pid_t process);

#endif
