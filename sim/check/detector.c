#include "sim/check/detector.h"

#include "sim/check/conflict.h"
#include "sim/check/story.h"
#include "sim/check/taint.h"

#include <stdlib.h>

/* A launch with findings is checked only until this many marks have brought no new one. */
enum { PATIENCE = 1 << 23 };

/* The marks on global memory may take 48 MB, and twice as much as the pages that they are about. */
enum { FREE_MARKS = (48 << 20) / sizeof(Mark), MARKS_PER_PAGE = 2 * PAGE_BYTES / sizeof(Mark) };

/* Times are 32 bits wide. Short of their end, checking stops. */
#define LAST_TIME 0xf0000000U

typedef struct Histories {
    History *cells;
    size_t count;
} Histories;

struct Detector {
    Watch *watch;
    Verdict *verdict;
    GridOrder order;
    VECTOR(Histories) pages;
    size_t findings;
    uint64_t quiet_marks;
    uint64_t global_marks; /* that there is room for */
};

typedef struct DetectorSeat {
    Detector *detector;
    BlockOrder order;
    Taint taint;
    Histories shared;
    uint64_t *shared_undefined; /* a bit for each byte of the arena */
} DetectorSeat;

static bool has_stopped(const DetectorSeat *seat) {
    return seat->detector->verdict->incomplete;
}

static void consider_stopping(Detector *detector) {
    Verdict *verdict = detector->verdict;
    size_t findings = verdict->races.count + verdict->misuses.count;
    if (findings != detector->findings)
        detector->quiet_marks = 0;
    detector->findings = findings;
    verdict->incomplete |=
        (findings && detector->quiet_marks > PATIENCE) || detector->order.now > LAST_TIME;
}

static int64_t lane_offset(const Visit *visit, unsigned lane) {
    return visit->access->origin + visit->access->pattern->offset[lane];
}

static uint64_t shift_by(uint64_t bits, int64_t count) {
    return count < 0 ? bits >> -count : bits << count;
}

/* `undefined` is the state of the whole cell. */
static void read_undefined(DetectorSeat *seat, const Visit *visit, uint64_t undefined) {
    EACH_BIT(in_warp, visit->lanes) {
        unsigned lane = visit->mark.warp % GANG_WARPS * WARP_LANES + in_warp;
        int64_t offset = visit->access
                             ? lane_offset(visit, lane)
                             : visit->cell_start + __builtin_ctzll(undefined & visit->mark.bytes);
        unsigned size = visit->access ? visit->instruction->memory.bytes : 1;
        uint64_t own = shift_by(undefined, visit->cell_start - offset) & low_bits(size);
        if (own)
            taint_read(&seat->taint, visit->gang, visit->instruction, lane, visit->region,
                       (uint64_t)offset, own);
    }
}

static uint64_t written_undefined(DetectorSeat *seat, const Visit *visit) {
    uint64_t undefined = 0;
    if (has_stopped(seat) || !taint_any(&seat->taint, visit->gang))
        return 0;
    EACH_BIT(in_warp, visit->lanes) {
        unsigned lane = visit->mark.warp % GANG_WARPS * WARP_LANES + in_warp;
        undefined |= shift_by(taint_written(&seat->taint, visit->gang, visit->instruction, lane),
                              lane_offset(visit, lane) - visit->cell_start);
    }
    return undefined;
}

static bool writes(const Visit *visit) {
    return role_writes((Role)visit->mark.role);
}

static void check_definedness(DetectorSeat *seat, const Visit *visit, uint64_t undefined) {
    if (visit->instruction->opcode != OP_STORE && undefined & visit->mark.bytes)
        read_undefined(seat, visit, undefined);
}

static void judge(DetectorSeat *seat, Visit *visit, History *history, uint32_t floor) {
    history_forget(history, floor);
    visit->history = history;
    visit_judge(visit);
    seat->detector->quiet_marks++;
}

static void visit_shared(DetectorSeat *seat, Visit *visit) {
    size_t cell = (size_t)(visit->cell_start + visit->region->arena_offset) / CELL_BYTES;
    uint64_t *undefined = &seat->shared_undefined[cell];
    check_definedness(seat, visit, *undefined);
    if (writes(visit))
        *undefined = (*undefined & ~visit->mark.bytes) | written_undefined(seat, visit);
    judge(seat, visit, &seat->shared.cells[cell], seat->order.barrier);
}

static History *global_history(Detector *detector, Page *page, uint64_t offset) {
    if (!page->histories) {
        size_t cells = cells_for(page->size);
        page->histories = allocate(cells, sizeof(History));
        PUSH(detector->pages, (Histories){page->histories, cells});
    }
    return &page->histories[offset % PAGE_BYTES / CELL_BYTES];
}

static bool may_race(const Watch *watch, const Allocation *allocation, uint64_t offset) {
    uint32_t ignored;
    return watch->stage != STAGE_DETECT_MAPPED || allocation->address % CELL_BYTES ||
           table_find(&watch->disputed, (allocation->address + offset) / PAGE_BYTES, &ignored);
}

static void judge_global(DetectorSeat *seat, Visit *visit, Page *page) {
    Detector *detector = seat->detector;
    Watch *watch = detector->watch;
    History *history = global_history(detector, page, (uint64_t)visit->cell_start);
    detector->global_marks -= history_capacity(history);
    judge(seat, visit, history, detector->order.barrier);
    detector->global_marks += history_capacity(history);
    if (detector->global_marks > FREE_MARKS + MARKS_PER_PAGE * detector->pages.count &&
        watch->stage == STAGE_DETECT && !watch->final) {
        watch->outgrown = true;
        launch_abandon(visit->gang->block);
    }
}

static void visit_global(DetectorSeat *seat, Visit *visit, bool target) {
    Journal *journal = seat->detector->watch->journal;
    Allocation *allocation = visit->region->allocation;
    Shadow *shadow = shadow_of(allocation);
    uint64_t offset = (uint64_t)visit->cell_start;
    if (!has_stopped(seat))
        check_definedness(seat, visit, journal_undefined(shadow, offset));
    if (!target)
        return;
    Page *page = journal_page(journal, allocation, shadow, offset, writes(visit));
    if (writes(visit))
        journal_write(journal, page, offset, visit->mark.bytes, written_undefined(seat, visit));
    if (!has_stopped(seat) && may_race(seat->detector->watch, allocation, offset))
        judge_global(seat, visit, page);
}

/* Gathers the lanes of one access into as few marks as will describe them. */
typedef struct Gatherer {
    DetectorSeat *seat;
    Visit visit; /* waiting for more lanes, if it has any */
    Mark blank;
    bool target;
    int64_t skew; /* how far into a cell the region begins */
} Gatherer;

static void flush(Gatherer *gatherer) {
    Visit *visit = &gatherer->visit;
    if (!visit->lanes)
        return;
    if (visit->region->space == SPACE_SHARED)
        visit_shared(gatherer->seat, visit);
    else
        visit_global(gatherer->seat, visit, gatherer->target);
    visit->lanes = 0;
}

static bool store_the_same(const Visit *visit, unsigned lane) {
    const Instruction *store = visit->instruction;
    unsigned other = lane - lane % WARP_LANES + (unsigned)__builtin_ctz(visit->lanes);
    uint64_t difference = 0;
    for (unsigned in = DATA; in < store->inputs; in++)
        difference |= lane_value(visit->gang, &store->in[in], lane) ^
                      lane_value(visit->gang, &store->in[in], other);
    return difference == 0;
}

/* Adds a lane's mark to the waiting one, if it has the same bytes or continues its stride. */
static bool extend(Visit *visit, const Mark *mark, unsigned lane) {
    Mark *waiting = &visit->mark;
    if (waiting->warp != mark->warp || waiting->role != mark->role || waiting->lock != mark->lock ||
        waiting->guard != mark->guard)
        return false;
    if (!waiting->stride && waiting->bytes == mark->bytes) {
        if (role_touch((Role)mark->role) == TOUCH_WRITE && !store_the_same(visit, lane))
            return false;
        waiting->lanes |= mark->lanes;
        return true;
    }
    unsigned size = visit->instruction->memory.bytes, first = (unsigned)__builtin_ctz(visit->lanes);
    unsigned size_bits = (unsigned)__builtin_ctz(size), at = (unsigned)__builtin_ctzll(mark->bytes);
    unsigned start = (unsigned)__builtin_ctzll(waiting->bytes);
    if ((!waiting->stride && waiting->lanes != 1U << first) || (start | at) & (size - 1) ||
        at - start != (lane % WARP_LANES - first) << size_bits)
        return false;
    waiting->stride = (uint8_t)size;
    waiting->lanes = first - (start >> size_bits);
    waiting->bytes |= mark->bytes;
    return true;
}

static void gather(Gatherer *gatherer, unsigned lane, int64_t offset, uint64_t size) {
    Visit *visit = &gatherer->visit;
    const BlockOrder *order = visit->order;
    unsigned thread = visit->gang->first_thread + lane;
    Mark mark = gatherer->blank;
    mark.warp = (uint8_t)(thread / WARP_LANES);
    mark.lanes = 1U << lane % WARP_LANES;
    if (order->threads)
        order_describe(order, thread, order_location(order, visit->region, (uint64_t)offset),
                       &mark);
    for (int64_t end = offset + (int64_t)size; offset < end;) {
        int64_t within = (int64_t)((uint64_t)(offset + gatherer->skew) % CELL_BYTES);
        mark.bytes = low_bits((uint64_t)(end - offset)) << within;
        if (!visit->lanes || visit->cell_start != offset - within || !extend(visit, &mark, lane)) {
            flush(gatherer);
            visit->cell_start = offset - within;
            visit->mark = mark;
        }
        visit->lanes |= mark.lanes;
        offset += CELL_BYTES - within;
    }
}

/* After an octet's first lane: takes the other seven at once, if they simply carry the mark on. */
static bool gather_octet(Gatherer *gatherer, unsigned lane) {
    Visit *visit = &gatherer->visit;
    Mark *mark = &visit->mark;
    const Pattern *pattern = visit->access->pattern;
    uint32_t octet = 0xffU << lane % WARP_LANES, own = 1U << lane % WARP_LANES;
    unsigned size = visit->instruction->memory.bytes;
    uint64_t at = (uint64_t)(lane_offset(visit, lane) - visit->cell_start);
    if (visit->order->threads || at >= CELL_BYTES || at % size)
        return false;
    if (pattern->same >> lane / OCTET_LANES & 1 && !mark->stride &&
        visit->instruction->opcode != OP_STORE) {
        mark->lanes |= octet;
    } else if (pattern->consecutive >> lane / OCTET_LANES & 1 &&
               at + (uint64_t)OCTET_LANES * size <= CELL_BYTES &&
               (mark->stride || mark->lanes == own)) {
        mark->stride = (uint8_t)size;
        mark->lanes = lane % WARP_LANES - (uint32_t)(at / size);
        mark->bytes |= low_bits((uint64_t)OCTET_LANES * size) << at;
    } else {
        return false;
    }
    visit->lanes |= octet;
    return true;
}

/* False if there is nothing to check. */
static bool begin_gathering(Gatherer *gatherer, DetectorSeat *seat, Gang *gang,
                            const Instruction *instruction, const Region *region) {
    Detector *detector = seat->detector;
    Watch *watch = detector->watch;
    const Site *site = site_of(watch->survey, instruction);
    bool shared = region->space == SPACE_SHARED;
    if ((!shared && region->space != SPACE_GLOBAL) ||
        (has_stopped(seat) && (shared || !role_writes(site->role))))
        return false;
    bool target = shared || targets_include(&watch->targets, region->allocation);
    if (!target && role_writes(site->role)) {
        atomic_store(&watch->surprised, true);
        launch_abandon(gang->block);
        target = true;
    }
    *gatherer = (Gatherer){
        .seat = seat,
        .visit = {&seat->order, detector->verdict, gang, instruction, region},
        .blank = {.block = (uint32_t)gang->block->number,
                  .time = ++detector->order.now,
                  .site = (uint32_t)(site - watch->survey->sites),
                  .interval = seat->order.interval,
                  .role = (uint8_t)site->role},
        .target = target,
        .skew = shared ? region->arena_offset : 0,
    };
    return target || shadow_of(region->allocation)->unwritten;
}

static void before_access(void *state, const Access *access) {
    DetectorSeat *seat = state;
    Gatherer gatherer;
    if (access->region->space == SPACE_LOCAL && !has_stopped(seat))
        taint_local_access(&seat->taint, access);
    if (!begin_gathering(&gatherer, seat, access->gang, access->instruction, access->region))
        return;
    gatherer.visit.access = access;
    const Lanes *lanes = &access->pattern->lanes;
    for (unsigned lane = lanes_next(lanes, 0); lane < GANG_LANES;) {
        gather(&gatherer, lane, lane_offset(&gatherer.visit, lane),
               access->instruction->memory.bytes);
        bool whole_octet = lane % OCTET_LANES == 0 && gather_octet(&gatherer, lane);
        lane = lanes_next(lanes, lane + (whole_octet ? OCTET_LANES : 1));
    }
    flush(&gatherer);
    stories_follow(seat->detector->verdict, access);
    consider_stopping(seat->detector);
}

static void after_access(void *state, const Access *access) {
    DetectorSeat *seat = state;
    Space space = access->region->space;
    if (access->instruction->memory.order != ORDER_PLAIN && !has_stopped(seat) &&
        (space == SPACE_SHARED || space == SPACE_GLOBAL))
        order_exchange(&seat->order, access);
}

static void side_access(void *state, Gang *gang, const Instruction *instruction, unsigned lane,
                        const Region *region, uint64_t offset, uint64_t size) {
    DetectorSeat *seat = state;
    Gatherer gatherer;
    if (region->space == SPACE_LOCAL && !has_stopped(seat))
        taint_local_range(&seat->taint, gang, instruction, lane, region, offset, size);
    if (!begin_gathering(&gatherer, seat, gang, instruction, region))
        return;
    gather(&gatherer, lane, (int64_t)offset, size);
    flush(&gatherer);
}

static void step(void *state, Gang *gang, const Instruction *instruction) {
    DetectorSeat *seat = state;
    if (!has_stopped(seat))
        taint_step(&seat->taint, gang, instruction);
}

static void fence(void *state, Gang *gang, const Instruction *instruction) {
    DetectorSeat *seat = state;
    if (!has_stopped(seat))
        order_fence(&seat->order, gang, instruction->memory.scope);
}

static void meeting(void *state, const Meeting *met) {
    DetectorSeat *seat = state;
    if (has_stopped(seat))
        return;
    taint_meeting(&seat->taint, met);
    order_meeting(&seat->order, met);
}

static void barrier(void *state, Block *block, const Instruction *instruction, const Lanes *arrived,
                    bool whole) {
    (void)instruction;
    DetectorSeat *seat = state;
    if (has_stopped(seat))
        return;
    order_barrier(&seat->order, arrived, whole);
    if (whole)
        stories_end(seat->detector->verdict, block->number);
}

static void grid_barrier(void *state, Block *block) {
    DetectorSeat *seat = state;
    barrier(seat, block, NULL, NULL, true);
    seat->detector->order.barrier = seat->order.barrier;
}

static bool begin_block(void *state, Block *block) {
    DetectorSeat *seat = state;
    memset(seat->shared_undefined, 0xff, seat->shared.count * sizeof(uint64_t));
    order_begin_block(&seat->order, block);
    if (!has_stopped(seat))
        taint_begin_block(&seat->taint, block);
    return true;
}

static void *open_seat(void *state, Block *block) {
    Detector *detector = state;
    DetectorSeat *seat = allocate(1, sizeof *seat);
    size_t cells = cells_for(block->shared_bytes) + 1;
    seat->detector = detector;
    seat->order.grid = &detector->order;
    seat->taint = (Taint){.survey = detector->watch->survey, .verdict = detector->verdict};
    seat->shared = (Histories){allocate(cells, sizeof(History)), cells};
    seat->shared_undefined = allocate(cells, sizeof(uint64_t));
    return seat;
}

static void close_seat(void *state, void *seat_state) {
    (void)state;
    DetectorSeat *seat = seat_state;
    order_end_block(&seat->order);
    taint_reset(&seat->taint);
    histories_free(seat->shared.cells, seat->shared.count);
    free(seat->shared_undefined);
    free(seat);
}

Detector *detector_create(Watch *watch, Verdict *verdict, bool lockstep) {
    Detector *detector = allocate(1, sizeof *detector);
    detector->watch = watch;
    detector->verdict = verdict;
    detector->order = (GridOrder){.survey = watch->survey, .lockstep = lockstep};
    return detector;
}

Observer detector_observer(Detector *detector) {
    static const ObserverCalls calls = {
        .open = open_seat,
        .close = close_seat,
        .begin_block = begin_block,
        .before_access = before_access,
        .after_access = after_access,
        .side_access = side_access,
        .fence = fence,
        .meeting = meeting,
        .barrier = barrier,
        .grid_barrier = grid_barrier,
        .step = step,
    };
    return (Observer){&calls, detector};
}

void detector_destroy(Detector *detector) {
    EACH(page, detector->pages)
        histories_free(page->cells, page->count);
    free(detector->pages.items);
    order_end_grid(&detector->order);
    free(detector);
}
