#include "sim/check/screen.h"

#include "sim/check/interval.h"
#include "sim/check/taint.h"

#include <stdlib.h>

/* A seat that has grown past this many cells is not kept for the next launch. */
enum { MAX_KEPT_CELLS = 1 << 14, MAX_KEPT_SEATS = 256 };

/* A shared variable or an allocation, as one seat knows it. */
typedef struct Area {
    Log log;
    Region region;
    Shadow *shadow; /* of an allocation */
    bool target;    /* the launch may write it */
    bool defined;   /* all of it has been written */
} Area;

/* The bytes of one cell of global memory that the running block has touched. */
typedef struct Claim {
    Cell *cell;
    uint64_t address;
    uint64_t touched[TOUCHES];
} Claim;

typedef struct ScreenSeat {
    Screen *screen;
    Block *block;
    Outlines outlines;
    Interval interval;
    Taint taint;
    Verdict verdict;
    Table area_numbers;
    VECTOR(Area *) areas; /* may hold more than the table, left from earlier launches */
    VECTOR(Area *) shared_areas;
    uint64_t *shared_written; /* a bit for each byte of the arena */
    size_t shared_cells;
    Table claim_numbers;
    VECTOR(Claim) claims;
} ScreenSeat;

struct Screen {
    Watch *watch;
    atomic_bool suspect;
    pthread_mutex_t lock; /* for the idle seats */
    VECTOR(ScreenSeat *) idle;
};

static void give_up(ScreenSeat *seat) {
    atomic_store(&seat->screen->suspect, true);
    if (seat->screen->watch->stage == STAGE_SCREEN)
        launch_abandon(seat->block);
}

static Area *add_area(ScreenSeat *seat, uint32_t number, const Region *region) {
    if (number == seat->areas.count)
        PUSH(seat->areas, allocate(1, sizeof(Area)));
    Area *area = seat->areas.items[number];
    *area = (Area){.log = area->log, .region = *region, .target = true};
    if (region->space == SPACE_SHARED) {
        PUSH(seat->shared_areas, area);
        return area;
    }
    area->shadow = shadow_of(region->allocation);
    area->target = targets_include(&seat->screen->watch->targets, region->allocation);
    area->defined = !area->shadow->unwritten;
    return area;
}

static Area *area_of(ScreenSeat *seat, const Region *region) {
    uint32_t known = seat->area_numbers.count;
    uint32_t number = table_number(&seat->area_numbers, region->address);
    return number == known ? add_area(seat, number, region) : seat->areas.items[number];
}

/* Returns the bytes that were read before being written. */
static uint64_t touch_shared(ScreenSeat *seat, const Area *area, Outline *outline, int64_t origin,
                             bool reads) {
    Cover cover = outline_cover(&seat->outlines, outline, origin + area->region.arena_offset);
    uint64_t *written = seat->shared_written + cover.first_cell, undefined = 0;
    EACH(piece, cover) {
        undefined |= piece->bytes & ~written[piece->cell];
        written[piece->cell] |= piece->bytes;
    }
    return reads ? undefined : 0;
}

static Claim *claim_cell(ScreenSeat *seat, const Area *area, uint64_t cell, bool writing) {
    uint64_t offset = cell * CELL_BYTES;
    Page *page = journal_page(seat->screen->watch->journal, area->region.allocation, area->shadow,
                              offset, writing);
    Cell *shared_cell = page_cell(page, offset);
    uint32_t number = table_number(&seat->claim_numbers, (uintptr_t)shared_cell / sizeof(Cell));
    if (number == seat->claims.count) {
        if (number == seat->claims.capacity)
            seat->claims.items =
                vector_grow(seat->claims.items, number, &seat->claims.capacity, sizeof(Claim));
        seat->claims.items[seat->claims.count++] =
            (Claim){.cell = shared_cell, .address = area->region.address + offset};
    }
    return &seat->claims.items[number];
}

/* Likewise. Another block's write would not help: reading it would be a race. */
static uint64_t touch_global(ScreenSeat *seat, const Area *area, Outline *outline, int64_t origin,
                             bool reads, Touch touch) {
    Cover cover = outline_cover(&seat->outlines, outline, origin);
    uint64_t undefined = 0;
    EACH(piece, cover) {
        uint64_t cell = cover.first_cell + piece->cell;
        uint64_t unwritten = reads && !area->defined ? ~area->shadow->written[cell] : 0;
        if (area->target || touch != TOUCH_READ) {
            Claim *claim = claim_cell(seat, area, cell, touch != TOUCH_READ);
            unwritten &= ~(claim->touched[TOUCH_WRITE] | claim->touched[TOUCH_ATOMIC]);
            claim->touched[touch] |= piece->bytes;
        }
        undefined |= piece->bytes & unwritten;
    }
    return undefined;
}

static void screen_outline(ScreenSeat *seat, Area *area, const Gang *gang,
                           const Instruction *instruction, Outline *outline, int64_t origin) {
    Watch *watch = seat->screen->watch;
    const Site *site = site_of(watch->survey, instruction);
    Touch touch = role_touch(site->role);
    bool reads = instruction->opcode != OP_STORE, suspect = false;
    if (area->shadow) {
        /* To other blocks, an atomic of block scope is a plain write. */
        Touch outwardly = touch == TOUCH_ATOMIC && site->block_scoped ? TOUCH_WRITE : touch;
        suspect = touch_global(seat, area, outline, origin, reads, outwardly) != 0;
    } else if (!area->defined) {
        suspect = touch_shared(seat, area, outline, origin, reads) != 0;
    }
    if (area->target) {
        interval_add(&seat->interval, &area->log, outline, area->region.address + (uint64_t)origin,
                     gang->index, touch);
    } else if (touch != TOUCH_READ) {
        atomic_store(&watch->surprised, true);
        suspect = true;
    }
    if (suspect || seat->interval.suspect)
        give_up(seat);
}

static void check_taint(ScreenSeat *seat) {
    if (seat->verdict.misuses.count)
        give_up(seat);
}

/* Only the second tier follows undefined values into memory that threads share. */
static void check_stored_values(ScreenSeat *seat, const Access *access) {
    EACH_LANE(lane, &access->pattern->lanes)
        if (taint_written(&seat->taint, access->gang, access->instruction, lane))
            give_up(seat);
    check_taint(seat);
}

static void before_access(void *state, const Access *access) {
    ScreenSeat *seat = state;
    const Instruction *instruction = access->instruction;
    Space space = access->region->space;
    if (space == SPACE_LOCAL) {
        taint_local_access(&seat->taint, access);
        check_taint(seat);
    }
    if (space != SPACE_SHARED && space != SPACE_GLOBAL)
        return;
    Area *area = area_of(seat, access->region);
    if (instruction->opcode == OP_LOAD && !area->target && area->defined)
        return;
    if (instruction->opcode == OP_STORE && taint_any(&seat->taint, access->gang))
        check_stored_values(seat, access);
    screen_outline(seat, area, access->gang, instruction,
                   outline_of(&seat->outlines, access->pattern, instruction->memory.bytes),
                   access->origin);
}

static void side_access(void *state, Gang *gang, const Instruction *instruction, unsigned lane,
                        const Region *region, uint64_t offset, uint64_t size) {
    ScreenSeat *seat = state;
    if (region->space == SPACE_LOCAL) {
        taint_local_range(&seat->taint, gang, instruction, lane, region, offset, size);
        check_taint(seat);
    }
    if (region->space != SPACE_SHARED && region->space != SPACE_GLOBAL)
        return;
    Area *area = area_of(seat, region);
    for (uint64_t end = offset + size; offset < end && (area->target || !area->defined);) {
        unsigned part = aligned_part(region->address + offset, end - offset);
        Outline *outline = outline_of_lane(&seat->outlines, lane, part);
        screen_outline(seat, area, gang, instruction, outline, (int64_t)offset);
        outline_release(&seat->outlines, outline);
        offset += part;
    }
}

static void step(void *state, Gang *gang, const Instruction *instruction) {
    ScreenSeat *seat = state;
    taint_step(&seat->taint, gang, instruction);
    check_taint(seat);
}

static void meeting(void *state, const Meeting *met) {
    ScreenSeat *seat = state;
    taint_meeting(&seat->taint, met);
    if (meeting_is_whole(met) && meeting_orders_memory(met))
        interval_meet(&seat->interval, met->gang->index, met->warp);
}

static void barrier(void *state, Block *block, const Instruction *instruction, const Lanes *arrived,
                    bool whole) {
    (void)block, (void)instruction, (void)arrived;
    ScreenSeat *seat = state;
    if (!whole)
        return;
    EACH(item, seat->shared_areas) {
        Area *area = *item;
        if (!area->defined && area->log.touches & 1U << TOUCH_WRITE)
            area->defined =
                bits_all(seat->shared_written, area->region.arena_offset, area->region.size);
    }
    interval_end(&seat->interval);
    if (seat->interval.suspect)
        give_up(seat);
}

/*
 * Adds a block's bytes to those of the blocks before it, and returns whether they clash. Each block
 * sets its bits before it looks at the others', so of two that end together one sees both.
 */
static bool stake(const Claim *claim) {
    uint64_t others[TOUCHES], clashing = 0;
    const uint64_t *mine = claim->touched;
    for (unsigned touch = 0; touch < TOUCHES; touch++) {
        others[touch] = atomic_load(&claim->cell->touched[touch]);
        if (mine[touch] & ~others[touch])
            others[touch] = atomic_fetch_or(&claim->cell->touched[touch], mine[touch]);
    }
    for (unsigned touch = 0; touch < TOUCHES; touch++) {
        uint64_t since = atomic_load(&claim->cell->touched[touch]) & ~mine[touch];
        uint64_t alike = touch == TOUCH_WRITE ? mine[touch] : 0;
        clashing |= (others[touch] | since) &
                    (alike | mine[(touch + 1) % TOUCHES] | mine[(touch + 2) % TOUCHES]);
    }
    return clashing != 0;
}

/* Returns whether the block is in the clear. */
static bool finish_block(ScreenSeat *seat) {
    interval_end(&seat->interval);
    EACH(claim, seat->claims)
        if (stake(claim))
            interval_note_clash(&seat->interval, claim->address);
    seat->claims.count = 0;
    table_clear(&seat->claim_numbers);
    return !seat->interval.suspect;
}

static bool begin_block(void *state, Block *block) {
    ScreenSeat *seat = state;
    size_t cells = cells_for(block->shared_bytes);
    if (cells > seat->shared_cells) {
        seat->shared_written = reallocate(seat->shared_written, cells, sizeof(uint64_t));
        seat->shared_cells = cells;
    }
    if (cells)
        memset(seat->shared_written, 0, cells * sizeof(uint64_t));
    EACH(area, seat->shared_areas)
        (*area)->defined = false;
    seat->block = block;
    taint_begin_block(&seat->taint, block);
    return true;
}

static void end_block(void *state, Block *block) {
    (void)block;
    if (!finish_block(state))
        give_up(state);
}

static void *open_seat(void *state, Block *block) {
    (void)block;
    Screen *screen = state;
    pthread_mutex_lock(&screen->lock);
    ScreenSeat *seat = screen->idle.count ? screen->idle.items[--screen->idle.count] : NULL;
    pthread_mutex_unlock(&screen->lock);
    if (!seat)
        seat = allocate(1, sizeof *seat);
    const Survey *survey = screen->watch->survey;
    seat->screen = screen;
    seat->interval.outlines = &seat->outlines;
    seat->interval.grain_bits = survey->narrow_writes ? 0 : 2;
    seat->interval.suspect = false;
    seat->interval.disputed = screen->watch->stage == STAGE_MAP ? &screen->watch->disputed : NULL;
    seat->taint.survey = survey;
    seat->taint.verdict = &seat->verdict;
    return seat;
}

static void free_seat(ScreenSeat *seat) {
    EACH(area, seat->areas) {
        free((*area)->log.entries.items);
        free(*area);
    }
    free((void *)seat->areas.items);
    free((void *)seat->shared_areas.items);
    free(seat->shared_written);
    free(seat->claims.items);
    table_free(&seat->area_numbers);
    table_free(&seat->claim_numbers);
    interval_free(&seat->interval);
    outlines_free(&seat->outlines);
    free(seat);
}

static void close_seat(void *state, void *seat_state) {
    Screen *screen = state;
    ScreenSeat *seat = seat_state;
    if (!finish_block(seat)) /* one that the launch left unfinished */
        atomic_store(&screen->suspect, true);
    outlines_forget(&seat->outlines);
    taint_reset(&seat->taint);
    verdict_clear(&seat->verdict);
    table_clear(&seat->area_numbers);
    seat->shared_areas.count = 0;
    if (seat->claims.capacity > MAX_KEPT_CELLS || screen->idle.count == MAX_KEPT_SEATS)
        free_seat(seat);
    else
        PUSH(screen->idle, seat);
}

Screen *screen_create(Watch *watch) {
    Screen *screen = allocate(1, sizeof *screen);
    screen->watch = watch;
    pthread_mutex_init(&screen->lock, NULL);
    return screen;
}

void screen_destroy(Screen *screen) {
    EACH(seat, screen->idle)
        free_seat(*seat);
    free((void *)screen->idle.items);
    pthread_mutex_destroy(&screen->lock);
    free(screen);
}

Observer screen_begin(Screen *screen) {
    static const ObserverCalls calls = {
        .open = open_seat,
        .close = close_seat,
        .begin_block = begin_block,
        .end_block = end_block,
        .before_access = before_access,
        .side_access = side_access,
        .meeting = meeting,
        .barrier = barrier,
        .step = step,
    };
    atomic_store(&screen->suspect, false);
    return (Observer){&calls, screen};
}

bool screen_passed(const Screen *screen) {
    return !atomic_load(&screen->suspect);
}
