#include "sim/exec/seat.h"

#include "sim/exec/access.h"
#include "sim/exec/barrier.h"
#include "sim/exec/collective.h"
#include "sim/exec/foresight.h"
#include "sim/exec/path.h"
#include "sim/exec/spin.h"

#include <stdlib.h>

static void create_gang(Seat *seat, Gang *gang) {
    Block *block = &seat->block;
    const Program *program = block->program;
    gang->block = block;
    gang->index = (unsigned)(gang - block->gangs);
    gang->first_thread = gang->index * GANG_LANES;
    unsigned rest = block->threads - gang->first_thread;
    unsigned threads = rest < GANG_LANES ? rest : GANG_LANES;
    gang->all = lanes_first(threads);
    gang->warp_count = (threads + WARP_LANES - 1) / WARP_LANES;
    gang->kit = block->machine->kit;
    gang->interleaved = block->launch->seed != 0;
    gang->registers = allocate_aligned(program->register_file_bytes);
    gang->stacks = allocate((size_t)gang->warp_count * WARP_LANES, block->stack_bytes);
    gang->sites = allocate(program->access_sites, sizeof(Site));
    gang->shapes = allocate(program->patterns, sizeof(ShapeCache));
}

static void free_gang(Gang *gang) {
    for (uint32_t pattern = 0; pattern < gang->block->program->patterns; pattern++)
        shape_cache_free(&gang->shapes[pattern]);
    paths_free(gang);
    free(gang->registers);
    free(gang->stacks);
    free(gang->sites);
    free(gang->spreads);
    free(gang->shapes);
    free(gang->offers);
}

static Seat *create_seat(Run *run) {
    const Launch *launch = run->launch;
    Seat *seat = allocate_aligned(sizeof *seat);
    Block *block = &seat->block;
    seat->run = run;
    block->launch = launch;
    block->program = run->program;
    block->machine = run->machine;
    block->threads = (unsigned)dim3_volume(launch->block);
    block->gang_count = (block->threads + GANG_LANES - 1) / GANG_LANES;
    block->shared_bytes = run->shared_bytes;
    block->stack_bytes = run->stack_bytes;
    block->shared = allocate_aligned(run->shared_bytes);
    EACH_GANG(gang, seat)
        create_gang(seat, gang);
    preset_for_launch(seat);
    EACH_GANG(gang, seat)
        foresee_launch(gang);
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++) {
        const Observer *observer = &launch->observers[n];
        seat->opened[n] =
            observer->calls->open ? observer->calls->open(observer->state, block) : observer->state;
    }
    return seat;
}

Seat *seat_take(Run *run) {
    pthread_mutex_lock(&run->seats_lock);
    Seat *seat = run->vacant.count ? run->vacant.items[--run->vacant.count] : NULL;
    pthread_mutex_unlock(&run->seats_lock);
    if (seat)
        return seat;
    seat = create_seat(run);
    pthread_mutex_lock(&run->seats_lock);
    PUSH(run->seats, seat);
    pthread_mutex_unlock(&run->seats_lock);
    return seat;
}

void seat_vacate(Seat *seat) {
    Run *run = seat->run;
    pthread_mutex_lock(&run->seats_lock);
    PUSH(run->vacant, seat);
    pthread_mutex_unlock(&run->seats_lock);
}

static int compare_blocks(const void *left, const void *right) {
    uint64_t a = (*(Seat *const *)left)->block.number, b = (*(Seat *const *)right)->block.number;
    return (a > b) - (a < b);
}

void seats_sort(Seats *seats) {
    if (seats->count)
        qsort(seats->items, seats->count, sizeof(Seat *), compare_blocks);
}

void seat_free(Seat *seat) {
    const Launch *launch = seat->block.launch;
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++)
        if (launch->observers[n].calls->close)
            launch->observers[n].calls->close(launch->observers[n].state, seat->opened[n]);
    EACH_GANG(gang, seat)
        free_gang(gang);
    free(seat->block.shared);
    free(seat->block_presets.items);
    free(seat);
}

static void begin_gang(Seat *seat, Gang *gang) {
    const Program *program = seat->block.program;
    gang->live = gang->all;
    gang->stepping = gang->polled = false;
    gang->laps = gang->returns = 0;
    gang->search = (CycleSearch){0};
    if (seat->block.stack_bytes)
        memset(gang->stacks, 0, (size_t)gang->warp_count * WARP_LANES * seat->block.stack_bytes);
    for (unsigned warp = 0; program->uses_clock && warp < GANG_WARPS; warp++)
        gang->clocks[warp] = seat->start_cycle;
    foresee_block(gang);
    path_set_aside(gang, &gang->all, block_start(program, program->entry), PATH_READY);
}

static void choose_watchers(Seat *seat) {
    const Launch *launch = seat->block.launch;
    Observer *watcher = seat->watchers;
    seat->tallies = launch->max_instructions || launch->program->uses_clock;
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++) {
        const ObserverCalls *calls = launch->observers[n].calls;
        if (calls->begin_block && !calls->begin_block(seat->opened[n], &seat->block))
            continue;
        *watcher++ = (Observer){calls, seat->opened[n]};
        seat->tallies |= calls->basic_block != NULL;
    }
    watcher->calls = NULL;
}

void seat_begin_block(Seat *seat, uint64_t number) {
    Block *block = &seat->block;
    block->number = number;
    block->position = dim3_at(block->launch->grid, number);
    seat->occupied = true;
    seat->has_turn = block->launch->seed != 0;
    seat->polled_global = seat->has_polled = false;
    seat->changes++;
    /* The GPU hands out about one block a cycle. */
    seat->start_cycle = block->launch->start_cycle + number;
    if (block->shared_bytes)
        memset(block->shared, 0, block->shared_bytes);
    preset_for_block(seat);
    EACH_GANG(gang, seat)
        begin_gang(seat, gang);
    choose_watchers(seat);
}

static void end_block(Seat *seat) {
    NOTIFY(seat, end_block, &seat->block);
    barriers_reset(seat);
    seat->occupied = false;
    if (!seat->block.program->uses_clock)
        return;
    EACH_GANG(gang, seat)
        for (unsigned warp = 0; warp < GANG_WARPS; warp++)
            if (gang->clocks[warp] - seat->start_cycle > seat->longest_cycles)
                seat->longest_cycles = gang->clocks[warp] - seat->start_cycle;
}

/* A bit for each state that some path of the block is in. */
static uint32_t path_states(Seat *seat) {
    uint32_t states = 0;
    EACH_GANG(gang, seat)
        EACH(path, gang->paths)
            states |= 1U << (*path)->state;
    return states;
}

Standing seat_settle(Seat *seat) {
    uint32_t states = path_states(seat);
    if (!states) {
        end_block(seat);
        return BLOCK_ENDED;
    }
    if (states & 1U << PATH_READY)
        return BLOCK_READY;
    bool spins = states & (1U << PATH_YIELDED | 1U << PATH_SPINNING);
    bool opened = barriers_open(seat), woke = spins && spinners_wake(seat);
    if (states & 1U << PATH_YIELDED && seat->polled_global) {
        seat->polled_global = false;
        return BLOCK_YIELDS;
    }
    return opened || woke || (!spins && collectives_force(seat)) ? BLOCK_READY : BLOCK_IDLE;
}

Standing seat_run(Seat *seat) {
    for (;;) {
        EACH_GANG(gang, seat)
            while (gang_run_path(gang))
                continue;
        if (run_stopped(seat->run))
            return BLOCK_READY;
        Standing standing = seat_settle(seat);
        if (standing != BLOCK_READY)
            return standing;
    }
}
