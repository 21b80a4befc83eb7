#include "sim/exec/slot.h"

#include "sim/exec/access.h"
#include "sim/exec/barrier.h"
#include "sim/exec/collective.h"
#include "sim/exec/foresight.h"
#include "sim/exec/path.h"
#include "sim/exec/spin.h"

#include <stdlib.h>

static void create_gang(BlockSlot *slot, Gang *gang) {
    Block *block = &slot->block;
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

static BlockSlot *create_slot(Grid *grid) {
    const Launch *launch = grid->launch;
    BlockSlot *slot = allocate_aligned(sizeof *slot);
    Block *block = &slot->block;
    slot->grid = grid;
    block->launch = launch;
    block->program = grid->program;
    block->machine = grid->machine;
    block->threads = (unsigned)dim3_volume(launch->block);
    block->gang_count = (block->threads + GANG_LANES - 1) / GANG_LANES;
    block->shared_bytes = grid->shared_bytes;
    block->stack_bytes = grid->stack_bytes;
    block->shared = allocate_aligned(grid->shared_bytes);
    EACH_GANG(gang, slot)
        create_gang(slot, gang);
    preset_for_launch(slot);
    EACH_GANG(gang, slot)
        foresee_launch(gang);
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++) {
        const Observer *observer = &launch->observers[n];
        slot->opened[n] =
            observer->calls->open ? observer->calls->open(observer->state, block) : observer->state;
    }
    return slot;
}

BlockSlot *slot_take(Grid *grid) {
    pthread_mutex_lock(&grid->slots_lock);
    BlockSlot *slot = grid->vacant.count ? grid->vacant.items[--grid->vacant.count] : NULL;
    pthread_mutex_unlock(&grid->slots_lock);
    if (slot)
        return slot;
    slot = create_slot(grid);
    pthread_mutex_lock(&grid->slots_lock);
    PUSH(grid->slots, slot);
    pthread_mutex_unlock(&grid->slots_lock);
    return slot;
}

void slot_vacate(BlockSlot *slot) {
    Grid *grid = slot->grid;
    pthread_mutex_lock(&grid->slots_lock);
    PUSH(grid->vacant, slot);
    pthread_mutex_unlock(&grid->slots_lock);
}

static int compare_blocks(const void *left, const void *right) {
    uint64_t a = (*(BlockSlot *const *)left)->block.number,
             b = (*(BlockSlot *const *)right)->block.number;
    return (a > b) - (a < b);
}

void slots_sort(BlockSlots *slots) {
    if (slots->count)
        qsort(slots->items, slots->count, sizeof(BlockSlot *), compare_blocks);
}

void slot_free(BlockSlot *slot) {
    const Launch *launch = slot->block.launch;
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++)
        if (launch->observers[n].calls->close)
            launch->observers[n].calls->close(launch->observers[n].state, slot->opened[n]);
    EACH_GANG(gang, slot)
        free_gang(gang);
    free(slot->block.shared);
    free(slot->block_presets.items);
    free(slot);
}

static void begin_gang(BlockSlot *slot, Gang *gang) {
    const Program *program = slot->block.program;
    gang->live = gang->all;
    gang->stepping = gang->polled = false;
    gang->laps = gang->returns = 0;
    gang->search = (CycleSearch){0};
    if (slot->block.stack_bytes)
        memset(gang->stacks, 0, (size_t)gang->warp_count * WARP_LANES * slot->block.stack_bytes);
    for (unsigned warp = 0; program->uses_clock && warp < GANG_WARPS; warp++)
        gang->clocks[warp] = slot->start_cycle;
    foresee_block(gang);
    path_set_aside(gang, &gang->all, block_start(program, program->entry), PATH_READY);
}

static void choose_watchers(BlockSlot *slot) {
    const Launch *launch = slot->block.launch;
    Observer *watcher = slot->watchers;
    slot->tallies = launch->max_instructions || launch->program->uses_clock;
    for (unsigned n = 0; n < MAX_OBSERVERS && launch->observers[n].calls; n++) {
        const ObserverCalls *calls = launch->observers[n].calls;
        if (calls->begin_block && !calls->begin_block(slot->opened[n], &slot->block))
            continue;
        *watcher++ = (Observer){calls, slot->opened[n]};
        slot->tallies |= calls->basic_block != NULL;
    }
    watcher->calls = NULL;
}

void slot_begin_block(BlockSlot *slot, uint64_t number) {
    Block *block = &slot->block;
    block->number = number;
    block->position = dim3_at(block->launch->grid, number);
    slot->occupied = true;
    slot->has_turn = block->launch->seed != 0;
    slot->polled_global = slot->has_polled = false;
    slot->changes++;
    /* The GPU hands out about one block a cycle. */
    slot->start_cycle = block->launch->start_cycle + number;
    if (block->shared_bytes)
        memset(block->shared, 0, block->shared_bytes);
    preset_for_block(slot);
    EACH_GANG(gang, slot)
        begin_gang(slot, gang);
    choose_watchers(slot);
}

static void end_block(BlockSlot *slot) {
    NOTIFY(slot, end_block, &slot->block);
    barriers_reset(slot);
    slot->occupied = false;
    if (!slot->block.program->uses_clock)
        return;
    EACH_GANG(gang, slot)
        for (unsigned warp = 0; warp < GANG_WARPS; warp++)
            if (gang->clocks[warp] - slot->start_cycle > slot->longest_cycles)
                slot->longest_cycles = gang->clocks[warp] - slot->start_cycle;
}

/* A bit for each state that some path of the block is in. */
static uint32_t path_states(BlockSlot *slot) {
    uint32_t states = 0;
    EACH_GANG(gang, slot)
        EACH(path, gang->paths)
            states |= 1U << (*path)->state;
    return states;
}

BlockStatus slot_settle(BlockSlot *slot) {
    uint32_t states = path_states(slot);
    if (!states) {
        end_block(slot);
        return BLOCK_ENDED;
    }
    if (states & 1U << PATH_READY)
        return BLOCK_READY;
    bool spins = states & (1U << PATH_YIELDED | 1U << PATH_SPINNING);
    bool opened = barriers_open(slot), woke = spins && spinners_wake(slot);
    if (states & 1U << PATH_YIELDED && slot->polled_global) {
        slot->polled_global = false;
        return BLOCK_YIELDS;
    }
    return opened || woke || (!spins && collectives_force(slot)) ? BLOCK_READY : BLOCK_IDLE;
}

BlockStatus slot_run(BlockSlot *slot) {
    for (;;) {
        EACH_GANG(gang, slot)
            while (gang_run_path(gang))
                continue;
        if (grid_stopped(slot->grid))
            return BLOCK_READY;
        BlockStatus status = slot_settle(slot);
        if (status != BLOCK_READY)
            return status;
    }
}
