/* Blocks that wait for other blocks, and what happens when all of them do. */
#include "sim/exec/barrier.h"
#include "sim/exec/collective.h"

void run_refresh(Run *run, Seat *seat) {
    if (seat->run_changes_seen != run->changes)
        seat->changes++;
    seat->changes_published = seat->changes;
}

void run_publish(Run *run, Seat *seat) {
    if (seat->changes_published != seat->changes)
        run->changes++;
    seat->run_changes_seen = run->changes;
}

static bool open_grid_barrier(Run *run) {
    EACH(seat, run->parked)
        if (!grid_barrier_reached(*seat))
            return false;
    grid_barrier_open(&run->parked);
    return true;
}

static bool force_collectives(Run *run) {
    bool forced = false;
    EACH(seat, run->parked)
        forced |= collectives_force(*seat);
    return forced;
}

static bool host_may_help(const Run *run) {
    const Launch *launch = run->launch;
    EACH(seat, run->parked)
        if ((*seat)->reads_host)
            return launch->host_may_write && launch->host_may_write(launch->host_context);
    return false;
}

void run_break_standstill(Run *run, bool all_started) {
    if ((all_started && open_grid_barrier(run)) || force_collectives(run) || host_may_help(run))
        run->changes++;
    else if (run_goes_on(run))
        run_halt(run, PROBLEM_DEADLOCK);
}

/* Returns whether any block did anything. */
static bool give_each_a_go(Run *run) {
    bool stirred = false;
    size_t kept = 0;
    EACH(each, run->parked) {
        Seat *seat = *each;
        run_refresh(run, seat);
        Standing standing = run_stopped(run) ? BLOCK_IDLE : seat_settle(seat);
        if (standing != BLOCK_IDLE && standing != BLOCK_ENDED) {
            stirred = true;
            standing = seat_run(seat);
        }
        run_publish(run, seat);
        if (standing == BLOCK_ENDED)
            seat_vacate(seat);
        else
            run->parked.items[kept++] = seat;
    }
    run->parked.count = kept;
    return stirred;
}

void run_parked_until_below(Run *run, uint64_t count, bool all_started) {
    if (run->parked.count < count)
        return;
    run->changes++; /* by the blocks that have run since */
    while (run->parked.count >= count && run_goes_on(run))
        if (!give_each_a_go(run) && run->parked.count >= count)
            run_break_standstill(run, all_started);
}
