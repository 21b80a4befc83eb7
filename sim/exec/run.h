/* A launch while it runs: what its blocks and workers have in common. */
#ifndef SIM_EXEC_RUN_H
#define SIM_EXEC_RUN_H

#include "sim/exec/launch.h"
#include "sim/exec/machine.h"

#include <pthread.h>
#include <stdio.h>

typedef struct Seat Seat;
typedef VECTOR(Seat *) Seats;

/* The lowest block that a worker has yet to end or park, on a cache line of its own. */
typedef struct Progress {
    _Alignas(CACHE_LINE) atomic_uint_fast64_t block;
} Progress;

typedef struct Run {
    Machine *machine;
    const Launch *launch;
    const Program *program;
    LaunchResult *result;
    uint64_t blocks;
    uint64_t resident_limit; /* the blocks that the device would hold at once */
    uint32_t shared_bytes, stack_bytes;
    uint32_t *block_cycles; /* by basic block, if the program reads the clock */
    bool *focused;          /* by site, if the launch has a focus */

    unsigned workers;
    uint64_t batch; /* the blocks that a worker takes at a time */
    Progress *progress;
    atomic_bool stopped;
    atomic_bool abandoned;
    atomic_int halted_by; /* a ProblemKind to note wherever threads are, or 0 */

    pthread_mutex_t seats_lock;
    Seats seats, vacant;

    /* These belong to the block that has its turn. */
    Seats parked;
    uint64_t changes;      /* grows whenever a parked block may find memory changed */
    uint64_t instructions; /* counted here only under a limit */
    FILE *output, *assertions;
    size_t assertion_bytes;

    _Alignas(CACHE_LINE) atomic_uint_fast64_t next_block;
    _Alignas(CACHE_LINE) atomic_bool updating; /* a worker is in an atomic that takes no turn */
} Run;

static inline bool run_stopped(Run *run) {
    return atomic_load_explicit(&run->stopped, memory_order_relaxed);
}

/* Stops every block, and has the problem noted for each thread that has not ended. */
void run_halt(Run *run, ProblemKind kind);

/* Halts the run if it has been interrupted. Returns whether it is to go on. */
bool run_goes_on(Run *run);

/* For a worker that has looked that many times for something that another is about to do. */
void wait_a_little(unsigned looks);

/* Counts blocks for the progress bar. */
void run_note_started(Run *run, uint64_t blocks);

/* The schedules: workers.c for seed 0, and interleave.c for any other. */
void run_in_order(Run *run);
void run_interleaved(Run *run);

/* parking.c: lets a parked block see what others have done, and tells others what it has done. */
void run_refresh(Run *run, Seat *seat);
void run_publish(Run *run, Seat *seat);

/* Runs the parked blocks in turn until fewer than `count` remain, or the run stops. */
void run_parked_until_below(Run *run, uint64_t count, bool all_started);

/* No parked block can go on by itself: frees them if anything can, else halts with a deadlock. */
void run_break_standstill(Run *run, bool all_started);

#endif
