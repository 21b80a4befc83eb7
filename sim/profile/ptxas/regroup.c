#include "sim/profile/ptxas/regroup.h"

/* The turns of the present four; then the two, and the one, that are left over for some lanes. */
enum { TOGETHER = 4, PAIR = TOGETHER, SINGLE = PAIR + 2, SLOTS };

typedef struct Held {
    AccessPattern pattern;
    Region region;
    Access access; /* without an instruction if the slot is empty */
} Held;

struct Regrouping {
    uint32_t first_site, site_count;
    unsigned turn;
    bool has_leftovers;
    Held slots[][SLOTS]; /* by site */
};

Regrouping *regrouping_create(const Program *program, const BasicBlock *loop) {
    uint32_t first = 0, count = 0;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++)
        if (accesses_memory(&program->code.items[i]) && !count++)
            first = program->code.items[i].memory.site;
    Regrouping *regrouping = allocate_aligned(sizeof *regrouping + count * sizeof(Held[SLOTS]));
    regrouping->first_site = first;
    regrouping->site_count = count;
    return regrouping;
}

static void take(Held *held, const Access *access) {
    held->region = *access->region;
    held->access = *access;
    held->access.region = &held->region;
    held->access.pattern = &held->pattern;
}

void regrouping_hold(Regrouping *regrouping, const Access *access) {
    uint32_t site = access->instruction->memory.site - regrouping->first_site;
    Held *held = &regrouping->slots[site][regrouping->turn];
    if (held->pattern.version != access->pattern->version)
        held->pattern = *access->pattern;
    take(held, access);
}

static void move_lanes(Held *from, Held *to, const Lanes *lanes) {
    if (!from->access.instruction)
        return;
    if (!to->access.instruction) {
        take(to, &from->access);
        to->pattern.lanes = (Lanes){0};
    }
    Lanes moving = lanes_common(from->pattern.lanes, lanes);
    uint64_t shift = access_origin(&from->access) - access_origin(&to->access);
    EACH_LANE(lane, &moving)
        to->pattern.offset[lane] = (int32_t)((uint64_t)from->pattern.offset[lane] + shift);
    to->pattern.lanes = lanes_union(to->pattern.lanes, &moving);
    from->pattern.lanes = lanes_without(from->pattern.lanes, &moving);
    from->pattern.version = 0;
}

/* Lanes that leave part of the way through a four have made those turns in the later parts. */
static void set_aside(Regrouping *regrouping, const Lanes *leaving) {
    for (uint32_t site = 0; site < regrouping->site_count; site++) {
        Held *slots = regrouping->slots[site];
        for (unsigned turn = 0; turn < regrouping->turn; turn++) {
            bool in_pair = turn < 2 && regrouping->turn >= 2;
            move_lanes(&slots[turn], &slots[in_pair ? PAIR + turn : SINGLE], leaving);
        }
    }
    regrouping->has_leftovers = true;
}

void regrouping_turn(Regrouping *regrouping, const Lanes *active, const Lanes *staying,
                     AccessCounter *count, void *context) {
    bool ends = !lanes_any(staying), full = ++regrouping->turn == TOGETHER;
    if (!full && !lanes_equal(active, staying) && (!ends || regrouping->has_leftovers)) {
        Lanes leaving = lanes_without(*active, staying);
        set_aside(regrouping, &leaving);
    }
    if (!full && !ends)
        return;
    for (uint32_t site = 0; site < regrouping->site_count; site++)
        for (unsigned slot = 0; slot < (ends ? SLOTS : TOGETHER); slot++) {
            Access *access = &regrouping->slots[site][slot].access;
            if (access->instruction)
                count(context, access);
            access->instruction = NULL;
        }
    regrouping->turn = 0;
    regrouping->has_leftovers &= !ends;
}
