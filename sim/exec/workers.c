/* Seed 0: workers take blocks in order and run them side by side. launch.h says what that keeps. */
#include "sim/exec/pool.h"
#include "sim/exec/seat.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define NO_BLOCK UINT64_MAX

enum { EAGER_LOOKS = 2000, PATIENT_LOOKS = 2200, NAP_NANOSECONDS = 50000 };

void wait_a_little(unsigned looks) {
    if (looks > PATIENT_LOOKS)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    else if (looks > EAGER_LOOKS)
        sched_yield();
}

bool seat_wait_for_turn(Seat *seat) {
    Run *run = seat->run;
    for (unsigned worker = 0; worker < run->workers; worker++)
        for (unsigned looks = 0; atomic_load(&run->progress[worker].block) < seat->block.number;) {
            if (run_stopped(run))
                return false;
            wait_a_little(++looks);
        }
    if (atomic_load(&run->stopped))
        return false;
    /* On the GPU this block would not have begun until there was room for it. */
    run_parked_until_below(run, run->resident_limit, false);
    seat->has_turn = !atomic_load(&run->stopped);
    return seat->has_turn;
}

/* Returns the seat for the worker's next block: a block that waits keeps its own. */
static Seat *run_block(Run *run, Seat *seat, uint64_t number) {
    seat = seat ? seat : seat_take(run);
    seat_begin_block(seat, number);
    Standing standing = seat_run(seat);
    if (standing == BLOCK_ENDED)
        return seat;
    if (standing != BLOCK_READY && seat_take_turn(seat))
        PUSH(run->parked, seat);
    return NULL;
}

/* A worker shows its old, lower block until it has a new one, so nobody's turn comes too soon. */
static void work(void *context, unsigned worker) {
    Run *run = context;
    atomic_uint_fast64_t *progress = &run->progress[worker].block;
    Seat *seat = NULL;
    atomic_store(progress, 0);
    for (;;) {
        uint64_t first = atomic_fetch_add(&run->next_block, run->batch);
        if (first >= run->blocks || !run_goes_on(run))
            break;
        uint64_t end = run->blocks - first < run->batch ? run->blocks : first + run->batch;
        run_note_started(run, end - first);
        for (uint64_t number = first; number < end && !run_stopped(run); number++) {
            atomic_store_explicit(progress, number, memory_order_release);
            seat = run_block(run, seat, number);
        }
    }
    atomic_store(progress, NO_BLOCK);
}

enum { BATCHES_PER_WORKER = 16, LARGEST_BATCH = 256, WORK_WORTH_A_THREAD = 100000 };

/* A block could free what another is reading, and a limit must strike at the same instruction. */
static unsigned count_workers(const Run *run) {
    const Launch *launch = run->launch;
    const Program *program = run->program;
    double work =
        (double)run->blocks * (double)dim3_volume(launch->block) * (double)program->code.count;
    bool brief = !program->has_loops && !program->recursive && work < WORK_WORTH_A_THREAD;
    if (launch->jobs <= 1 || launch->max_instructions || program->uses_heap || brief)
        return 1;
    return run->blocks < launch->jobs ? (unsigned)run->blocks : launch->jobs;
}

/* A block that must take its turn would wait for the whole of another worker's batch. */
static uint64_t batch_size(const Run *run) {
    uint64_t share = run->blocks / run->workers / BATCHES_PER_WORKER;
    if (share == 0 || (run->program->order_matters && run->workers > 1))
        return 1;
    return share < LARGEST_BATCH ? share : LARGEST_BATCH;
}

void run_in_order(Run *run) {
    run->workers = count_workers(run);
    run->batch = batch_size(run);
    run->progress = allocate_aligned(run->workers * sizeof(Progress));
    for (unsigned worker = 0; worker < run->workers; worker++)
        atomic_init(&run->progress[worker].block, NO_BLOCK);
    pool_run(run->machine->pool, run->workers, work, run);
    run_parked_until_below(run, 1, true);
    free(run->progress);
}
