#include "sim/exec/collective.h"

#include "sim/exec/handlers.h"
#include "sim/exec/problems.h"

/* The operands are copied, because their rows may be reused while the lanes wait. */
typedef struct Offers {
    const Instruction *instruction[WARP_LANES];
    uint64_t value[WARP_LANES];
    uint32_t mask[WARP_LANES], selector[WARP_LANES], bounds[WARP_LANES];
} Offers;

/* What each lane of a meeting gets: a value, and for some a predicate. */
typedef struct Results {
    uint32_t value[WARP_LANES];
    uint32_t predicates;
    uint8_t source[WARP_LANES];
} Results;

static const void *warp_row(const Gang *gang, const Operand *operand, unsigned warp) {
    return lane_cell(gang, operand, warp * WARP_LANES);
}

static void offer(Gang *gang, const Instruction *instruction, unsigned warp) {
    Offers *offers = &gang->offers[warp];
    const Operand *in = instruction->in;
    const uint32_t *mask = warp_row(gang, &in[0], warp), *value = warp_row(gang, &in[1], warp);
    const uint32_t *selector = warp_row(gang, &in[2], warp), *bounds = warp_row(gang, &in[3], warp);
    EACH_BIT(lane, gang->active.warp[warp]) {
        offers->instruction[lane] = instruction;
        offers->value[lane] = in[1].bytes == 8 ? ((const uint64_t *)value)[lane] : value[lane];
        offers->mask[lane] = mask[lane];
        offers->selector[lane] = selector[lane];
        offers->bounds[lane] = bounds[lane];
    }
    gang->offering.warp[warp] |= gang->active.warp[warp];
}

/* The lane to read, or -1 if it is beyond the segment and the lane keeps its own value. */
static int shuffle_source(Collective kind, int lane, uint32_t selector, uint32_t bounds) {
    int by = (int)(selector & 31), segment = (int)(bounds >> 8 & 31);
    int start = lane & segment, limit = start | ((int)(bounds & 31) & ~segment);
    if (kind == SHUFFLE_UP)
        return lane - by >= limit ? lane - by : -1;
    int source = kind == SHUFFLE_DOWN  ? lane + by
                 : kind == SHUFFLE_XOR ? lane ^ by
                                       : start | (by & ~segment);
    return source <= limit ? source : -1;
}

/* A lane that takes no part reads as zero. */
static void shuffle(const Offers *offers, Collective kind, uint32_t members, Results *results) {
    EACH_BIT(lane, members) {
        int found = shuffle_source(kind, (int)lane, offers->selector[lane], offers->bounds[lane]);
        uint32_t source = found < 0 ? lane : (uint32_t)found;
        results->source[lane] = (uint8_t)source;
        results->value[lane] = members >> source & 1 ? (uint32_t)offers->value[source] : 0;
        results->predicates |= (uint32_t)(found >= 0) << lane;
    }
}

static uint32_t offering(const Offers *offers, uint32_t members, uint64_t value) {
    uint32_t lanes = 0;
    EACH_BIT(lane, members)
        lanes |= (uint32_t)(offers->value[lane] == value) << lane;
    return lanes;
}

static uint32_t reduce(const Offers *offers, uint32_t members) {
    unsigned first = (unsigned)__builtin_ctz(members);
    ScalarOperation *combine = operation_scalar(offers->instruction[first]->operation);
    uint64_t total = offers->value[first];
    EACH_BIT(lane, members & (members - 1))
        total = combine(total, offers->value[lane], 0, 0);
    return (uint32_t)total;
}

/* The result of a collective that gives every lane the same. */
static uint32_t consensus(const Offers *offers, Collective kind, uint32_t members) {
    uint32_t ayes = members & ~offering(offers, members, 0);
    bool unanimous = offering(offers, members, offers->value[__builtin_ctz(members)]) == members;
    switch (kind) {
    case VOTE_ALL:
        return ayes == members ? UINT32_MAX : 0;
    case VOTE_ANY:
        return ayes ? UINT32_MAX : 0;
    case VOTE_UNIFORM:
        return unanimous ? UINT32_MAX : 0;
    case VOTE_BALLOT:
        return ayes;
    case MATCH_ALL:
        return unanimous ? members : 0;
    default:
        return reduce(offers, members);
    }
}

static void find_results(const Offers *offers, Collective kind, uint32_t members,
                         Results *results) {
    if (kind >= SHUFFLE_INDEX && kind <= SHUFFLE_XOR) {
        shuffle(offers, kind, members, results);
    } else if (kind == MATCH_ANY) {
        EACH_BIT(lane, members)
            results->value[lane] = offering(offers, members, offers->value[lane]);
    } else if (kind != WARP_SYNC) {
        uint32_t value = consensus(offers, kind, members);
        results->predicates = value ? FULL_WARP : 0;
        EACH_BIT(lane, members)
            results->value[lane] = value;
    }
}

static void meet(Gang *gang, unsigned warp, uint32_t members) {
    const Offers *offers = &gang->offers[warp];
    Collective kind = (Collective)offers->instruction[__builtin_ctz(members)]->variant;
    bool shuffles = kind >= SHUFFLE_INDEX && kind <= SHUFFLE_XOR;
    Results results = {0};
    find_results(offers, kind, members, &results);
    NOTIFY(slot_of(gang), meeting,
           &(Meeting){gang, warp, members, offers->instruction, shuffles ? results.source : NULL});
    EACH_BIT(lane, kind == WARP_SYNC ? 0 : members) {
        const Instruction *instruction = offers->instruction[lane];
        set_lane_value(gang, &instruction->out[0], warp * WARP_LANES + lane, results.value[lane]);
        if (instruction->outputs > 1)
            set_lane_value(gang, &instruction->out[1], warp * WARP_LANES + lane,
                           0U - (results.predicates >> lane & 1));
    }
    gang->offering.warp[warp] &= ~members;
}

/* Those of `waiting` that have come for the same as its first lane. */
static uint32_t first_party(const Offers *offers, uint32_t waiting) {
    unsigned first = (unsigned)__builtin_ctz(waiting);
    const Instruction *instruction = offers->instruction[first];
    uint32_t party = 0;
    EACH_BIT(lane, waiting)
        party |= (uint32_t)(offers->mask[lane] == offers->mask[first] &&
                            (offers->instruction[lane] == instruction ||
                             offers->instruction[lane]->variant == instruction->variant))
                 << lane;
    return party;
}

static Lanes in_warp(unsigned warp, uint32_t lanes) {
    Lanes set = {0};
    set.warp[warp] = lanes;
    return set;
}

static void note_outsiders(Gang *gang, unsigned warp, uint32_t outsiders) {
    unsigned first = (unsigned)__builtin_ctz(outsiders);
    Lanes lanes = in_warp(warp, outsiders);
    note_problem(gang, &lanes,
                 (Problem){PROBLEM_CALLER_NOT_IN_MASK, gang->offers[warp].instruction[first],
                           .mask = gang->offers[warp].mask[first]});
}

/* Returns the lanes that have met. */
static Lanes hold_meetings(Gang *gang, uint32_t warps) {
    Lanes before = gang->offering;
    EACH_BIT(warp, warps)
        for (uint32_t waiting = gang->offering.warp[warp]; waiting;) {
            uint32_t party = first_party(&gang->offers[warp], waiting);
            uint32_t mask = gang->offers[warp].mask[__builtin_ctz(party)];
            waiting &= ~party;
            if (party & ~mask)
                note_outsiders(gang, warp, party & ~mask);
            bool complete = !(mask & gang->live.warp[warp] & ~party);
            if (complete || party & ~mask)
                meet(gang, warp, complete ? party : party & ~mask);
        }
    return lanes_without(before, &gang->offering);
}

static void let_go(Gang *gang, const Lanes *met) {
    paths_release(gang, met, PATH_AT_COLLECTIVE);
    slot_of(gang)->meetings += lanes_any(met);
}

void collectives_resolve(Gang *gang) {
    Lanes met = hold_meetings(gang, lanes_warps(&gang->offering));
    let_go(gang, &met);
}

/* The usual case: whole warps are here, and all their lanes shuffle by one rule or only meet. */
static bool is_plain(const Gang *gang, const Instruction *instruction) {
    const Operand *in = instruction->in;
    return instruction->variant <= SHUFFLE_XOR && !in[0].step && !in[2].step && !in[3].step &&
           lane_value(gang, &in[0], 0) == FULL_WARP &&
           lanes_count(&gang->active) == gang->active_warp_count * WARP_LANES;
}

static void shuffle_warp(Gang *gang, const Instruction *instruction, unsigned warp,
                         const uint8_t *source, const uint32_t *found) {
    const uint32_t *value = warp_row(gang, &instruction->in[1], warp);
    uint32_t shuffled[WARP_LANES];
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        shuffled[lane] = value[source[lane]];
    for (unsigned n = 0; n < instruction->outputs; n++)
        memcpy(lane_cell(gang, &instruction->out[n], warp * WARP_LANES), n ? found : shuffled,
               sizeof shuffled);
}

static void meet_plainly(Gang *gang, const Instruction *instruction) {
    Collective kind = (Collective)instruction->variant;
    uint32_t selector = (uint32_t)lane_value(gang, &instruction->in[2], 0);
    uint32_t bounds = (uint32_t)lane_value(gang, &instruction->in[3], 0), found[WARP_LANES];
    const Instruction *instructions[WARP_LANES];
    uint8_t source[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int from = shuffle_source(kind, lane, selector, bounds);
        source[lane] = (uint8_t)(from < 0 ? lane : from);
        found[lane] = from < 0 ? 0 : UINT32_MAX;
        instructions[lane] = instruction;
    }
    EACH_BIT(warp, gang->active_warps) {
        NOTIFY(slot_of(gang), meeting,
               &(Meeting){gang, warp, FULL_WARP, instructions, kind == WARP_SYNC ? NULL : source});
        if (kind != WARP_SYNC)
            shuffle_warp(gang, instruction, warp, source, found);
    }
}

static const Instruction *attend(Gang *gang, const Instruction *instruction) {
    end_basic_block(gang, instruction, NULL);
    if (is_plain(gang, instruction)) {
        meet_plainly(gang, instruction);
        return go_to(gang, instruction, instruction->next[0]);
    }
    if (!gang->offers)
        gang->offers = allocate(GANG_WARPS, sizeof(Offers));
    EACH_BIT(warp, gang->active_warps)
        offer(gang, instruction, warp);
    Lanes met = hold_meetings(gang, gang->active_warps);
    if (lanes_equal(&met, &gang->active))
        return go_to(gang, instruction, instruction->next[0]);
    gang_set_aside(gang, instruction, PATH_AT_COLLECTIVE);
    let_go(gang, &met);
    return NULL;
}

/* A seed chooses afresh which lanes go first after __syncwarp, as it does after a barrier. */
const Instruction *run_collective(Gang *gang, const Instruction *instruction) {
    const Instruction *next = attend(gang, instruction);
    if (!gang->interleaved || instruction->variant != WARP_SYNC)
        return next;
    slot_of(gang)->slice = 0;
    return next ? gang_set_aside(gang, next, PATH_READY) : NULL;
}

static void note_absentees(Gang *gang, unsigned warp, uint32_t party) {
    unsigned first = (unsigned)__builtin_ctz(party);
    Problem problem = {PROBLEM_MASK_NEVER_ARRIVES, gang->offers[warp].instruction[first],
                       .mask = gang->offers[warp].mask[first]};
    problem.missing = problem.mask & gang->live.warp[warp] & ~party;
    unsigned absent = warp * WARP_LANES + (unsigned)__builtin_ctz(problem.missing);
    problem.other_thread = thread_position(gang, absent);
    EACH(path, gang->paths)
        if (lanes_has(&(*path)->lanes, absent))
            problem.other = (*path)->at;
    Lanes lanes = in_warp(warp, party);
    note_problem(gang, &lanes, problem);
}

/* One party a warp, since the others may only be waiting for it. */
bool collectives_force(BlockSlot *slot) {
    bool forced = false;
    EACH_GANG(gang, slot) {
        Lanes met = {0};
        EACH_BIT(warp, lanes_warps(&gang->offering)) {
            met.warp[warp] = first_party(&gang->offers[warp], gang->offering.warp[warp]);
            note_absentees(gang, warp, met.warp[warp]);
            meet(gang, warp, met.warp[warp]);
            forced = true;
        }
        let_go(gang, &met);
    }
    return forced;
}
