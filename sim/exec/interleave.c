/*
 * Any seed but 0: one thread runs slices. The seed picks a block, some of its lanes, and how many
 * shared and global accesses they make before the next choice.
 */
#include "sim/base/random.h"
#include "sim/exec/path.h"

#include <stdlib.h>

enum {
    MOST_BLOCKS_AT_ONCE = 16, /* that take slices in turn */
    MOST_PATHS = 40,          /* beyond which a gang's lanes are not split any further */
    /* Slices are fine at first and then coarsen, so that a big launch is not slow throughout. */
    FINE_SLICES = 20000,
};

typedef struct Interleaving {
    Run *run;
    Random random;
    Seats running;
    uint64_t window;      /* the blocks that may be resident; it grows only when they all wait */
    unsigned length_bits; /* a slice has up to 2 to this many accesses */
    uint64_t slices;
    uint64_t ended, ended_at_last_wake; /* blocks */

    /* Blocks begin in a shuffled order within each set that the device holds at once. */
    uint64_t started;
    uint32_t *order;
} Interleaving;

static uint64_t choose(Interleaving *state, uint64_t choices) {
    return choices > 1 ? random_below(&state->random, choices) : 0;
}

static uint64_t choose_block(Interleaving *state) {
    const Run *run = state->run;
    uint32_t place = (uint32_t)(state->started % run->resident_limit);
    uint64_t first = state->started++ - place, rest = run->blocks - first;
    uint32_t count = (uint32_t)(rest < run->resident_limit ? rest : run->resident_limit);
    for (uint32_t i = 0; place == 0 && i < count; i++)
        state->order[i] = i;
    uint32_t *chosen = &state->order[place + choose(state, count - place)], number = *chosen;
    *chosen = state->order[place];
    return first + number;
}

static void begin_blocks(Interleaving *state) {
    Run *run = state->run;
    while (state->started < run->blocks &&
           state->running.count + run->parked.count < state->window) {
        Seat *seat = seat_take(run);
        seat_begin_block(seat, choose_block(state));
        PUSH(state->running, seat);
        run_note_started(run, 1);
    }
}

static Lanes ready_lanes(const Gang *gang) {
    Lanes ready = {0};
    EACH(path, gang->paths)
        if ((*path)->state == PATH_READY)
            ready = lanes_union(ready, &(*path)->lanes);
    return ready;
}

static unsigned choose_bit(Interleaving *state, uint32_t bits) {
    for (uint64_t skipped = choose(state, (uint64_t)__builtin_popcount(bits)); skipped; skipped--)
        bits &= bits - 1;
    return (unsigned)__builtin_ctz(bits);
}

/* One lane, those on one side of it, a random half, or all. */
static uint32_t choose_in_warp(Interleaving *state, uint32_t ready) {
    uint32_t lane = 1U << choose_bit(state, ready);
    uint32_t ways[] = {
        lane,      ~(lane - 1), lane | (lane - 1), lane | (uint32_t)random_next(&state->random),
        FULL_WARP, FULL_WARP};
    return ready & ways[choose(state, COUNT_OF(ways))];
}

static Lanes choose_lanes(Interleaving *state, const Gang *gang, bool fine) {
    Lanes ready = ready_lanes(gang), chosen = {0};
    if (!fine || choose(state, 8) == 0)
        return ready;
    unsigned warp = choose_bit(state, lanes_warps(&ready));
    bool whole = gang->block->machine->device->lockstep || gang->paths.count >= MOST_PATHS;
    chosen.warp[warp] = whole ? ready.warp[warp] : choose_in_warp(state, ready.warp[warp]);
    return chosen;
}

static Gang *choose_gang(Interleaving *state, Seat *seat) {
    uint32_t ready = 0;
    EACH_GANG(gang, seat) {
        Lanes lanes = ready_lanes(gang);
        ready |= (uint32_t)lanes_any(&lanes) << gang->index;
    }
    return &seat->block.gangs[choose_bit(state, ready)];
}

static void run_slice(Interleaving *state, Seat *seat) {
    uint64_t coarseness = state->slices++ / FINE_SLICES;
    bool fine = choose(state, 1 + coarseness * coarseness) == 0;
    Gang *gang = choose_gang(state, seat);
    Lanes chosen = choose_lanes(state, gang, fine), others = lanes_without(gang->live, &chosen);
    seat->slice = 1 + choose(state, (1 + coarseness) << choose(state, state->length_bits + 1));
    paths_change(gang, &others, PATH_READY, PATH_HELD);
    while (seat->slice && gang_run_path(gang))
        continue;
    paths_change(gang, &others, PATH_HELD, PATH_READY);
}

static void advance(Interleaving *state, size_t index) {
    Run *run = state->run;
    Seat *seat = state->running.items[index];
    run_refresh(run, seat);
    run_slice(state, seat);
    Standing standing = run_stopped(run) ? BLOCK_READY : seat_settle(seat);
    run_publish(run, seat);
    if (standing == BLOCK_READY)
        return;
    state->running.items[index] = state->running.items[--state->running.count];
    state->ended += standing == BLOCK_ENDED;
    if (standing == BLOCK_ENDED)
        seat_vacate(seat);
    else
        PUSH(run->parked, seat);
}

static void wake_parked(Interleaving *state) {
    Run *run = state->run;
    size_t kept = 0;
    EACH(seat, run->parked) {
        run_refresh(run, *seat);
        Standing standing = seat_settle(*seat);
        run_publish(run, *seat);
        if (standing == BLOCK_IDLE)
            run->parked.items[kept++] = *seat;
        else
            PUSH(state->running, *seat);
    }
    run->parked.count = kept;
    seats_sort(&state->running);
}

/* A crowd goes lowest block first, as each may be waiting for the one before it. */
static void advance_crowd(Interleaving *state) {
    Seats crowd = state->running;
    state->running = (Seats){0};
    EACH(seat, crowd) {
        PUSH(state->running, *seat);
        while (state->running.count && run_goes_on(state->run))
            advance(state, 0);
    }
    free(crowd.items);
}

static bool widen_window(Interleaving *state) {
    const Run *run = state->run;
    if (state->window >= run->resident_limit || state->started == run->blocks)
        return false;
    state->window =
        2 * state->window < run->resident_limit ? 2 * state->window : run->resident_limit;
    return true;
}

/* Blocks that only yield may be waiting for one that has not begun, so they widen it too. */
static void attend_to_parked(Interleaving *state) {
    Run *run = state->run;
    bool stalled = state->ended == state->ended_at_last_wake;
    state->ended_at_last_wake = state->ended;
    if (stalled && widen_window(state))
        return;
    wake_parked(state);
    if (state->running.count > MOST_BLOCKS_AT_ONCE)
        advance_crowd(state);
    else if (!state->running.count && !widen_window(state))
        run_break_standstill(run, state->started == run->blocks);
}

void run_interleaved(Run *run) {
    Interleaving state = {run,
                          {scramble(run->launch->seed)},
                          .order = allocate(run->resident_limit, sizeof(uint32_t))};
    state.window = choose(&state, 4) ? MOST_BLOCKS_AT_ONCE : 1;
    state.window = state.window < run->resident_limit ? state.window : run->resident_limit;
    state.length_bits = 2 * (unsigned)choose(&state, 4);
    run->workers = 1;
    while (state.ended < run->blocks && run_goes_on(run)) {
        begin_blocks(&state);
        if (state.running.count)
            advance(&state, choose(&state, state.running.count));
        else
            attend_to_parked(&state);
    }
    free(state.running.items);
    free(state.order);
}
