#include "sim/check/races/order.h"

#include "sim/base/random.h"

#include <stdlib.h>

/* A clock's keys are threads, warps and blocks; and locations, whose writes have been seen. */
enum { WARP_KEYS = MAX_BLOCK_THREADS, BLOCK_KEY = 2 * MAX_BLOCK_THREADS - 1, KEY_BITS = 11 };

#define GLOBAL_LOCATION ((uint64_t)1 << 63)
#define SHARED_LOCATION ((uint64_t)1 << 62)

static uint64_t key_in(uint64_t block, unsigned member) {
    return (uint64_t)(uint32_t)block << KEY_BITS | member;
}

uint64_t order_location(const BlockOrder *order, const Region *region, uint64_t offset) {
    if (region->space != SPACE_SHARED)
        return GLOBAL_LOCATION | (region->address + offset);
    return SHARED_LOCATION | (uint64_t)(uint32_t)order->block->number << SHARED_SPREAD_BITS |
           (region->arena_offset + offset);
}

static Reach reach_of(Scope scope) {
    return scope == SCOPE_BLOCK ? REACH_BLOCK : REACH_DEVICE;
}

static ThreadOrder *thread_order(BlockOrder *order, unsigned thread) {
    if (!order->threads) {
        order->thread_count = order->block->threads;
        order->threads = allocate(order->thread_count, sizeof *order->threads);
    }
    order->unsettled = true;
    return &order->threads[thread];
}

static ReleaseClock *find_release_clock(ReleaseClocks *releases, uint64_t location) {
    uint32_t number;
    return table_find(&releases->numbers, location, &number) ? &releases->all.items[number] : NULL;
}

static ReleaseClock *open_release_clock(ReleaseClocks *releases, uint64_t location) {
    uint32_t number = table_number(&releases->numbers, location);
    if (number == releases->all.count)
        PUSH(releases->all, (ReleaseClock){0});
    return &releases->all.items[number];
}

static void free_releases(ReleaseClocks *releases) {
    EACH(release_clock, releases->all)
        clock_assign(&release_clock->clock, NULL);
    free(releases->all.items);
    table_free(&releases->numbers);
    *releases = (ReleaseClocks){0};
}

static void forget(ThreadOrder *thread) {
    clock_assign(&thread->known, NULL);
    clock_assign(&thread->relayed, NULL);
    for (Reach reach = 0; reach < REACHES; reach++) {
        clock_assign(&thread->pending[reach], NULL);
        clock_assign(&thread->handed[reach], NULL);
        clock_assign(&thread->fences[reach].known, NULL);
    }
}

void order_begin_block(BlockOrder *order, const Block *block) {
    order_end_block(order);
    order->block = block;
    order->barrier = ++order->grid->now;
}

void order_end_block(BlockOrder *order) {
    for (unsigned thread = 0; thread < order->thread_count; thread++)
        forget(&order->threads[thread]);
    free(order->threads);
    free_releases(&order->releases);
    *order = (BlockOrder){.grid = order->grid};
}

void order_end_grid(GridOrder *grid) {
    free_releases(&grid->releases);
    table_free(&grid->locks);
}

/* Fences */

static void file_sighting(ThreadOrder *thread) {
    if (thread->seen_time)
        clock_raise(&thread->known, thread->seen_location, thread->seen_time);
    thread->seen_time = 0;
}

static void guard_lock(HeldLock *lock, Reach reach) {
    if (lock->fenced != FENCED_ON_DEVICE)
        lock->fenced = reach == REACH_DEVICE ? FENCED_ON_DEVICE : FENCED_IN_BLOCK;
}

static void fence_thread(BlockOrder *order, ThreadOrder *thread, Reach widest) {
    file_sighting(thread);
    for (Reach reach = 0; reach <= widest; reach++) {
        clock_join(&thread->known, thread->pending[reach]);
        clock_assign(&thread->pending[reach], NULL);
    }
    clock_join(&thread->known, thread->relayed);
    clock_assign(&thread->relayed, NULL);
    for (Reach reach = 0; reach <= widest; reach++) {
        Fence *fence = &thread->fences[reach];
        clock_assign(&fence->known, thread->known);
        fence->time = order->grid->now;
        fence->barrier = order->barrier;
    }
    guard_lock(&thread->lock, widest);
}

void order_fence(BlockOrder *order, const Gang *gang, Scope scope) {
    order->grid->now++;
    EACH_LANE(lane, &gang->active)
        fence_thread(order, thread_order(order, gang->first_thread + lane), reach_of(scope));
}

/* Adds what a fence has put in order. `member` is its thread, or a warp that all fenced then. */
static void add_fence(const BlockOrder *order, Clock **clock, const Fence *fence, unsigned member) {
    if (!fence->time)
        return;
    clock_join(clock, fence->known);
    clock_raise(clock, key_in(order->block->number, member), fence->time);
    clock_raise(clock, key_in(order->block->number, BLOCK_KEY), fence->barrier);
}

/* Barriers and collectives. A group has a mask of lanes for each warp of the block. */

typedef struct ThreadGroup {
    uint32_t lanes[MAX_BLOCK_THREADS / WARP_LANES];
    unsigned first_warp, end_warp;
} ThreadGroup;

#define EACH_MEMBER(thread, group)                                                                 \
    for (unsigned warp = (group)->first_warp; warp < (group)->end_warp; warp++)                    \
        EACH_BIT(lane, (group)->lanes[warp])                                                       \
            for (unsigned thread = warp * WARP_LANES + lane, once = 1; once; once = 0)

static bool fenced_together(const BlockOrder *order, const ThreadGroup *group, unsigned warp,
                            Reach reach) {
    const ThreadOrder *first = &order->threads[(size_t)warp * WARP_LANES];
    for (unsigned lane = 1; group->lanes[warp] == FULL_WARP && lane < WARP_LANES; lane++)
        if (first[lane].fences[reach].time != first->fences[reach].time)
            return false;
    return group->lanes[warp] == FULL_WARP;
}

/* Once they have met, any member can publish what another has fenced. */
static void gather_fences(const BlockOrder *order, const ThreadGroup *group, Reach reach,
                          Clock **clock) {
    for (unsigned warp = group->first_warp; warp < group->end_warp; warp++) {
        bool together = fenced_together(order, group, warp, reach);
        EACH_BIT(lane, group->lanes[warp]) {
            unsigned number = warp * WARP_LANES + lane;
            const ThreadOrder *thread = &order->threads[number];
            clock_join(clock, thread->handed[reach]);
            if (together && lane)
                clock_join(clock, thread->fences[reach].known);
            else
                add_fence(order, clock, &thread->fences[reach],
                          together ? WARP_KEYS + warp : number);
        }
    }
}

/* Each member learns what any of them knows, and what `known` says. Takes `known` over. */
static void unite(BlockOrder *order, const ThreadGroup *group, Clock *known) {
    ThreadOrder all = {.known = known};
    EACH_MEMBER(number, group) {
        ThreadOrder *thread = thread_order(order, number);
        file_sighting(thread);
        clock_join(&all.known, thread->known);
        clock_join(&all.relayed, thread->relayed);
        for (Reach reach = 0; reach < REACHES; reach++)
            clock_join(&all.relayed, thread->pending[reach]);
    }
    for (Reach reach = 0; reach < REACHES; reach++)
        gather_fences(order, group, reach, &all.handed[reach]);
    EACH_MEMBER(number, group) {
        ThreadOrder *thread = &order->threads[number];
        clock_assign(&thread->known, all.known);
        clock_assign(&thread->relayed, all.relayed);
        for (Reach reach = 0; reach < REACHES; reach++) {
            clock_assign(&thread->pending[reach], NULL);
            clock_assign(&thread->handed[reach], all.handed[reach]);
        }
    }
    forget(&all);
}

static void unite_some(BlockOrder *order, const ThreadGroup *group) {
    Clock *known = NULL;
    EACH_MEMBER(thread, group)
        clock_raise(&known, key_in(order->block->number, thread), order->grid->now);
    unite(order, group, known);
}

/* A shuffle or a vote orders no write, but it does pass on the news that a flag was seen. */
static void spread_news(BlockOrder *order, const ThreadGroup *group) {
    for (Reach reach = 0; reach < REACHES; reach++) {
        Clock *news = NULL;
        EACH_MEMBER(thread, group)
            clock_join(&news, order->threads[thread].pending[reach]);
        EACH_MEMBER(thread, group)
            clock_assign(&order->threads[thread].pending[reach], news);
        clock_assign(&news, NULL);
    }
}

void order_meeting(BlockOrder *order, const Meeting *meeting) {
    uint32_t now = ++order->grid->now;
    unsigned warp = meeting->gang->first_thread / WARP_LANES + meeting->warp;
    WarpMeetings *met = &order->meetings[warp];
    if (meeting_is_whole(meeting))
        met->whole = now;
    else
        *met = (WarpMeetings){met->whole, now, meeting->members};
    ThreadGroup group = {.first_warp = warp, .end_warp = warp + 1};
    group.lanes[warp] = meeting->members;
    if (!meeting_orders_memory(meeting)) {
        if (order->threads)
            spread_news(order, &group);
    } else if (meeting_is_whole(meeting)) {
        Clock *known = NULL;
        clock_raise(&known, key_in(order->block->number, WARP_KEYS + warp), now);
        unite(order, &group, known);
    } else {
        unite_some(order, &group);
    }
}

/* One thread often takes a lock on behalf of its block. */
static void lend_lock(BlockOrder *order) {
    HeldLock lent = {0};
    for (unsigned thread = 0; thread < order->thread_count; thread++)
        if (order->threads[thread].lock.number && !order->threads[thread].lock.borrowed)
            lent = order->threads[thread].lock;
    lent.borrowed = true;
    for (unsigned thread = 0; thread < order->thread_count; thread++) {
        HeldLock *lock = &order->threads[thread].lock;
        if (!lock->number || lock->borrowed)
            *lock = lent;
    }
}

void order_barrier(BlockOrder *order, const Lanes *arrived, bool whole) {
    unsigned threads = order->block->threads;
    ThreadGroup group = {.end_warp = (threads + WARP_LANES - 1) / WARP_LANES};
    order->grid->now++;
    for (unsigned warp = 0; warp < group.end_warp; warp++)
        group.lanes[warp] = whole ? (uint32_t)low_bits(threads - warp * WARP_LANES)
                                  : arrived[warp / GANG_WARPS].warp[warp % GANG_WARPS];
    if (!whole) {
        unite_some(order, &group);
        return;
    }
    order->barrier = order->grid->now;
    order->interval++;
    if (order->unsettled) {
        unite(order, &group, NULL);
        lend_lock(order);
        order->unsettled = false;
    }
}

/* Atomic and volatile accesses */

/* One lane's. */
typedef struct Exchange {
    BlockOrder *order;
    const Instruction *instruction;
    const SiteFacts *site;
    unsigned number; /* of the thread */
    ThreadOrder *thread;
    uint64_t location;
    Reach reach;
} Exchange;

static bool has_order(const Exchange *exchange, Order half) {
    Order order = exchange->instruction->memory.order;
    return order == half || order == ORDER_ACQUIRE_RELEASE;
}

/* The writes that a thread has seen at a location are over, whether or not any fence says so. */
static void note_sighting(const Exchange *exchange) {
    ThreadOrder *thread = exchange->thread;
    if (thread->seen_location != exchange->location)
        file_sighting(thread);
    thread->seen_location = exchange->location;
    thread->seen_time = exchange->order->grid->now + exchange->site->compared;
}

static void pick_up(const Exchange *exchange) {
    ThreadOrder *thread = exchange->thread;
    const ReleaseClock *far =
        find_release_clock(&exchange->order->grid->releases, exchange->location);
    const ReleaseClock *near = find_release_clock(&exchange->order->releases, exchange->location);
    bool acquires = has_order(exchange, ORDER_ACQUIRE);
    if (near && (!far || near->time >= far->time))
        clock_join(acquires ? &thread->known : &thread->pending[REACH_BLOCK], near->clock);
    if (far && exchange->reach == REACH_DEVICE)
        clock_join(acquires ? &thread->known : &thread->pending[REACH_DEVICE], far->clock);
    if (exchange->site->role != ROLE_VOLATILE_READ)
        note_sighting(exchange);
}

static bool can_publish(const ThreadOrder *thread, Reach reach) {
    return thread->fences[reach].time || thread->handed[reach];
}

/* A store replaces what was published at its location; a read-modify-write adds to it. */
static void overwrite(const Exchange *exchange) {
    ReleaseClocks *levels[] = {&exchange->order->releases, &exchange->order->grid->releases};
    for (Reach reach = 0; reach < REACHES; reach++) {
        ReleaseClock *release_clock = find_release_clock(levels[reach], exchange->location);
        if (release_clock) {
            clock_assign(&release_clock->clock, NULL);
            release_clock->time = exchange->order->grid->now;
        }
    }
}

static void publish(const Exchange *exchange) {
    BlockOrder *order = exchange->order;
    ThreadOrder *thread = exchange->thread;
    bool releases = has_order(exchange, ORDER_RELEASE);
    if (exchange->instruction->opcode == OP_STORE)
        overwrite(exchange);
    if (releases)
        file_sighting(thread);
    for (Reach reach = 0; reach <= exchange->reach; reach++) {
        if (!releases && !can_publish(thread, reach))
            continue;
        ReleaseClock *release_clock = open_release_clock(
            reach == REACH_BLOCK ? &order->releases : &order->grid->releases, exchange->location);
        Fence own = {thread->known, order->grid->now, order->barrier};
        add_fence(order, &release_clock->clock, releases ? &own : &thread->fences[reach],
                  exchange->number);
        clock_join(&release_clock->clock, thread->handed[reach]);
        if (releases)
            clock_join(&release_clock->clock, thread->relayed);
        if (reach == REACH_BLOCK)
            release_clock->time = order->grid->now;
    }
}

/* Two swaps take the same lock if they wait for the same value at the same location. */
static void take_lock(const Exchange *exchange) {
    uint32_t number = table_number(&exchange->order->grid->locks,
                                   exchange->location ^ scramble(exchange->site->unlocked));
    HeldLock *lock = &exchange->thread->lock;
    *lock = (HeldLock){exchange->location, number < UINT16_MAX ? (uint16_t)(number + 1) : 0,
                       FENCED_NOT, false};
    if (has_order(exchange, ORDER_ACQUIRE))
        guard_lock(lock, exchange->reach);
}

static void exchange_lane(const Exchange *exchange, const Gang *gang, unsigned lane) {
    const Instruction *instruction = exchange->instruction;
    const SiteFacts *site = exchange->site;
    if (instruction->opcode != OP_STORE && (site->used || has_order(exchange, ORDER_ACQUIRE)))
        pick_up(exchange);
    if (instruction->opcode == OP_LOAD)
        return;
    if (exchange->thread->lock.location == exchange->location)
        exchange->thread->lock = (HeldLock){0};
    if (site->locks && lane_value(gang, &instruction->out[0], lane) == site->unlocked)
        take_lock(exchange);
    else if (site->locks && site->swap == SWAP_IF_EQUAL)
        return;
    publish(exchange);
}

void order_exchange(BlockOrder *order, const Access *access) {
    const Instruction *instruction = access->instruction;
    const SiteFacts *site = site_of(order->grid->analysis, instruction);
    bool informs = site->used && site->role != ROLE_VOLATILE_READ;
    if (!informs && !order->grid->analysis->selective_order)
        return;
    bool near = site->block_scoped || access->region->space == SPACE_SHARED;
    EACH_LANE(lane, &access->pattern->lanes) {
        unsigned number = access->gang->first_thread + lane;
        uint64_t offset = (uint64_t)(access->origin + access->pattern->offset[lane]);
        exchange_lane(&(Exchange){order, instruction, site, number, thread_order(order, number),
                                  order_location(order, access->region, offset),
                                  near ? REACH_BLOCK : REACH_DEVICE},
                      access->gang, lane);
    }
}

/* Questions */

void order_describe(const BlockOrder *order, unsigned thread, uint64_t location,
                    AccessRecord *record) {
    const ThreadOrder *state = &order->threads[thread];
    if (record->role == ROLE_VOLATILE_WRITE && can_publish(state, REACH_BLOCK))
        record->role = ROLE_SIGNAL;
    if (state->lock.number && state->lock.location != location) {
        record->lock = state->lock.number;
        record->fenced = (uint8_t)state->lock.fenced;
    }
}

static bool knows(const Clock *clock, Deed deed) {
    const AccessRecord *record = deed.record;
    return clock &&
           (record->time < clock_time(clock, key_in(record->block, WARP_KEYS + record->warp)) ||
            record->time < clock_time(clock, key_in(record->block, BLOCK_KEY)) ||
            record->time <
                clock_time(clock, key_in(record->block, record->warp * WARP_LANES + deed.lane)));
}

static bool has_seen(const ThreadOrder *thread, const AccessRecord *record, uint64_t location) {
    return role_writes(record->role) && role_is_strong(record->role) &&
           ((thread->seen_location == location && record->time < thread->seen_time) ||
            record->time < clock_time(thread->known, location));
}

/* A read is over once its lane has reached a collective, though a write need not be visible. */
static bool ordered_in_warp(const BlockOrder *order, Deed earlier, Deed later) {
    const AccessRecord *old = earlier.record, *new = later.record;
    if (earlier.lane == later.lane)
        return true;
    if (order->grid->lockstep && old->time != new->time &&
        (role_is_strong(old->role) || role_is_strong(new->role)))
        return true;
    const WarpMeetings *met = &order->meetings[new->warp];
    uint32_t pair = 1U << earlier.lane | 1U << later.lane;
    return !role_writes(old->role) &&
           (old->time < met->whole || (old->time < met->partial && (met->members & pair) == pair));
}

/* Either thread could have taken the lock second, so each needs a fence after taking it. */
static bool lock_is_unguarded(const AccessRecord *old, const AccessRecord *new,
                              const HeldLock *held) {
    bool same_block = old->block == new->block;
    LockFence needed = same_block ? FENCED_IN_BLOCK : FENCED_ON_DEVICE;
    return old->lock && old->lock == new->lock && !(same_block && held->borrowed) &&
           (old->fenced < needed || new->fenced < needed);
}

Ordering order_between(const BlockOrder *order, Deed earlier, Deed later, uint64_t location) {
    const AccessRecord *old = earlier.record, *new = later.record;
    if (old->block == new->block &&
        (old->time < order->barrier ||
         (old->warp == new->warp &&ordered_in_warp(order, earlier, later))))
        return ORDERED;
    if (!order->threads)
        return UNORDERED;
    const ThreadOrder *thread = &order->threads[new->warp *WARP_LANES + later.lane];
    if (lock_is_unguarded(old, new, &thread->lock))
        return UNORDERED_NO_ACQUIRE;
    if (knows(thread->known, earlier) || knows(thread->relayed, earlier) ||
        has_seen(thread, old, location))
        return ORDERED;
    /* A strong access bypasses the caches that the missing fence would have emptied. */
    if (knows(thread->pending[REACH_BLOCK], earlier) ||
        knows(thread->pending[REACH_DEVICE], earlier))
        return role_is_strong(new->role) ? ORDERED : UNORDERED_NO_ACQUIRE;
    return order->grid->analysis->handshakes && old->block != new->block ? UNORDERED_NO_RELEASE
                                                                         : UNORDERED;
}
