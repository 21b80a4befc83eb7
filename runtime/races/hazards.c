#include "runtime/races/hazards.h"

#include "runtime/races/claims.h"
#include "runtime/races/watch.h"

#include <inttypes.h>
#include <uthash.h>

typedef struct StreamClaims {
    size_t slot;
    ByteClaims claims[TOUCHES];
} StreamClaims;

typedef struct History {
    Allocation *allocation;
    VECTOR(StreamClaims) streams;
    UT_hash_handle hh;
} History;

/* One side of a race. The host has no task. */
typedef struct Party {
    Claimant author;
    SourceLine source;
    TouchKind touch;
} Party;

typedef struct StreamRace {
    const Allocation *allocation;
    uint64_t offset;
    Party first, second; /* as the host issued them */
} StreamRace;

typedef struct HazardTable {
    History *histories;

    /* Of the task that is finishing. Its races with the host are none if the two signal each other.
     */
    VECTOR(StreamRace) races;
    bool signalled;
} HazardTable;

/* A task's side of a race that the host may be the other side of. */
typedef struct Encounter {
    Context *context;
    Party party;
} Encounter;

/* Putting a race into words. */

static char *name_party(const Party *party) {
    const Claimant *author = &party->author;
    if (!author->task)
        return copy_text("the host");
    char *name = author->is_kernel ? readable_name(author->name) : copy_text(author->name);
    const char *kind = author->is_kernel ? "kernel " : "";
    char *text = author->stream
                     ? format_text("%s%s in stream %" PRIu64 "%s", kind, name, author->stream,
                                   author->in_own_stream ? " (a thread's own default stream)" : "")
                     : format_text("%s%s in the default stream", kind, name);
    free(name);
    return text;
}

static Place *add_places(Place *place, const Party *party) {
    static const char *const roles[][TOUCHES] = {
        {"the host reads it here", "the host writes it here"},
        {"this reads it", "this writes it", "this updates it"},
        {"the kernel reads it here", "the kernel writes it here", "the kernel updates it here"},
    };
    const Claimant *author = &party->author;
    if (party->source.line)
        *place++ = (Place){.source = party->source, .role = roles[2][party->touch]};
    *place = (Place){.host_address = author->site,
                     .role = party->source.line ? "it is launched here"
                                                : roles[author->task != 0][party->touch]};
    return place + 1;
}

static void report(const StreamRace *race) {
    static const char *const verbs[] = {"reads", "writes", "updates"};
    static const char *const deeds[] = {"reading", "writing", "updating"};
    const Party *first = &race->first, *second = &race->second;
    bool with_host = !second->author.task;
    const char *hazard = first->touch == TOUCH_READ    ? "write-after-read"
                         : second->touch == TOUCH_READ ? "read-after-write"
                                                       : "write-after-write";
    char *earlier = name_party(first), *later = name_party(second);
    char *message = format_text("%s %s %s, at byte %" PRIu64 ", while %s may still be %s it (%s)",
                                later, verbs[second->touch], name_allocation(race->allocation).text,
                                race->offset, earlier, deeds[first->touch], hazard);
    Finding finding = {
        .kind = FINDING_STREAM_RACE,
        .message = message,
        .cure = with_host ? "Wait first, with cudaStreamSynchronize or cudaDeviceSynchronize."
                          : "Put both in one stream, or order them with cudaEventRecord and "
                            "cudaStreamWaitEvent.",
        .count = 1,
        .details = json_pack("{ss}", "hazard", hazard),
    };
    add_places(add_places(finding.places, second), first);
    recorder_finding(process.record, &finding);
    free(message);
    free(earlier);
    free(later);
}

/* Finding them. */

static bool conflict(TouchKind a, TouchKind b) {
    return a == TOUCH_WRITE || a != b;
}

static bool same_party(const Party *a, const Party *b) {
    return a->author.site == b->author.site && a->source.line == b->source.line;
}

static void note_race(Context *context, const Allocation *allocation, uint64_t offset, Party one,
                      Party other) {
    bool in_order = !other.author.task || one.author.task < other.author.task;
    StreamRace race = {allocation, offset, in_order ? one : other, in_order ? other : one};
    EACH(known, context->hazards->races)
        if (same_party(&known->first, &race.first) && same_party(&known->second, &race.second))
            return;
    PUSH(context->hazards->races, race);
}

static Party host_party(const void *site, bool writes) {
    return (Party){.author.site = site, .touch = writes ? TOUCH_WRITE : TOUCH_READ};
}

static History *history_of(Context *context, Allocation *allocation) {
    History *history = NULL;
    HASH_FIND_PTR(context->hazards->histories, &allocation, history);
    if (!history) {
        history = allocate(1, sizeof *history);
        history->allocation = allocation;
        HASH_ADD_PTR(context->hazards->histories, allocation, history);
    }
    return history;
}

static ByteClaims *own_claims(History *history, size_t slot, TouchKind touch) {
    EACH(stream, history->streams)
        if (stream->slot == slot)
            return &stream->claims[touch];
    PUSH(history->streams, (StreamClaims){.slot = slot});
    return &history->streams.items[history->streams.count - 1].claims[touch];
}

static void check_streams(const History *history, const Task *task, const Span *span, Party party) {
    EACH(stream, history->streams) {
        uint64_t known = order_at(&task->after, stream->slot);
        for (TouchKind touch = 0; touch < TOUCHES && stream->slot != task->stream->slot; touch++) {
            const ByteClaims *claims = &stream->claims[touch];
            if (!conflict(touch, party.touch))
                continue;
            for (size_t i = claims_from(claims, span->offset);
                 i < claims->count && claims->items[i].offset < span->offset + span->size; i++) {
                const ByteClaim *claim = &claims->items[i];
                if (claim->author.task > known)
                    note_race(task->context, history->allocation,
                              claim->offset > span->offset ? claim->offset : span->offset, party,
                              (Party){claim->author, claim->source, touch});
            }
        }
    }
}

static void meet_host(void *argument, const HostAccess *access) {
    const Encounter *encounter = argument;
    Context *context = encounter->context;
    if (access->synchronises)
        context->hazards->signalled = true;
    else
        note_race(context, access->allocation, access->offset, encounter->party,
                  host_party(access->site, access->writes));
}

void hazards_touch(const Task *task, Allocation *allocation, const Span *spans, size_t count,
                   TouchKind touch) {
    Context *context = task->context;
    const Work *work = &task->work;
    Claimant author = {task->number, task->stream->id,          work->name,
                       work->site,   work->kind == WORK_KERNEL, task->stream->owner != 0};
    History *history = history_of(context, allocation);
    for (const Span *span = spans; span < spans + count; span++) {
        Party party = {author, span->source, touch};
        check_streams(history, task, span, party);
        watch_each_since(context, task->number, allocation, span, true, meet_host,
                         &(Encounter){context, party});
        if (touch != TOUCH_READ)
            watch_each_since(context, task->number, allocation, span, false, meet_host,
                             &(Encounter){context, party});
    }
    claims_add(own_claims(history, task->stream->slot, touch), spans, count, author);
}

void hazards_kernel(const Task *task, const GpuOutcome *outcome) {
    EACH(print, outcome->footprints) {
        Allocation *allocation = print->allocation;
        if (print->reads.count)
            hazards_touch(task, allocation, print->reads.items, print->reads.count, TOUCH_READ);
        if (print->writes.count)
            hazards_touch(task, allocation, print->writes.items, print->writes.count, TOUCH_WRITE);
        if (print->atomics.count)
            hazards_touch(task, allocation, print->atomics.items, print->atomics.count,
                          TOUCH_ATOMIC);
    }
}

void hazards_conclude(Context *context) {
    HazardTable *hazards = context->hazards;
    EACH(race, hazards->races)
        if (race->second.author.task || !hazards->signalled)
            report(race);
    if (hazards->signalled)
        queue_observe_finished(context);
    hazards->races.count = 0;
    hazards->signalled = false;
}

static void check_host(Context *context, const HostAccess *access, const StreamClaims *stream,
                       TouchKind touch, Interval *alike) {
    const ByteClaims *claims = &stream->claims[touch];
    uint64_t known = order_at(queue_host_order(context), stream->slot);
    size_t i = claims_from(claims, access->offset);
    if (i > 0)
        interval_narrow(alike, claims->items[i - 1].end, UINT64_MAX);
    for (; i < claims->count && claims->items[i].offset < access->offset + access->size; i++) {
        const ByteClaim *claim = &claims->items[i];
        if (claim->author.task <= known)
            continue;
        HostAccess overlap = *access;
        overlap.offset = claim->offset > access->offset ? claim->offset : access->offset;
        meet_host(&(Encounter){context, {claim->author, claim->source, touch}}, &overlap);
    }
    if (i < claims->count)
        interval_narrow(alike, 0, claims->items[i].offset);
}

void hazards_host(Context *context, const HostAccess *access, Interval *alike) {
    History *history = NULL;
    HASH_FIND_PTR(context->hazards->histories, &access->allocation, history);
    if (!history)
        return;
    EACH(stream, history->streams)
        for (TouchKind touch = 0; touch < TOUCHES; touch++)
            if (access->writes || touch != TOUCH_READ)
                check_host(context, access, stream, touch, alike);
    hazards_conclude(context);
}

void hazards_forget_all(Context *context) {
    History *history = context->hazards->histories;
    HASH_CLEAR(hh, context->hazards->histories);
    while (history) {
        History *next = history->hh.next;
        EACH(stream, history->streams)
            for (TouchKind touch = 0; touch < TOUCHES; touch++)
                free(stream->claims[touch].items);
        free(history->streams.items);
        free(history);
        history = next;
    }
}

void hazards_start(Context *context) {
    context->hazards = allocate(1, sizeof(HazardTable));
}

void hazards_end(Context *context) {
    hazards_forget_all(context);
    free(context->hazards->races.items);
    free(context->hazards);
}
