#include "sim/isa/collective.h"

/* A lane that takes no part reads as zero. */
static void shuffle(const Offers *offers, Collective kind, uint32_t members,
                    CollectiveResults *results) {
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

void collective_results(const Offers *offers, uint32_t members, CollectiveResults *results) {
    const Instruction *first = offers->instruction[__builtin_ctz(members)];
    Collective kind = (Collective)first->variant;
    *results = (CollectiveResults){0};
    if (is_shuffle(first)) {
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
