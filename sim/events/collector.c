#include "sim/events/collector.h"

#include "sim/os/os.h"

#include <stdlib.h>
#include <string.h>

/* A process rings the bell for all but routine events, which wait no longer than this. */
#define TICK_SECONDS 0.1

enum { LARGEST_BODY = 1 << 28 };

/* Our end of a channel. Zeroed while that is free. */
typedef struct Inbox {
    Participant *participant;
    RecordEvent event;
    char *body;      /* allocated once the head is whole */
    size_t received; /* of the head, or else of the body */
    char *answer;    /* JSON text, sent with its zero byte; null once all has gone */
    size_t sent;
    bool has_left, garbled;
} Inbox;

struct Collector {
    Hub *hub;
    Record *record;
    pthread_t thread;
    atomic_bool stopping;
    Inbox inboxes[HUB_CHANNELS];
};

/* Whether the part is whole now. */
static bool receive(Inbox *inbox, Ring *ring, void *part, size_t size) {
    inbox->received += ring_take(ring, (char *)part + inbox->received, size - inbox->received);
    if (inbox->received < size)
        return false;
    inbox->received = 0;
    return true;
}

static void deliver(Collector *collector, Inbox *inbox, const char *body) {
    json_t *answer = record_apply(collector->record, inbox->participant, inbox->event, body);
    inbox->has_left |= inbox->event.kind == EVENT_LEAVE;
    if (!answer)
        return;
    free(inbox->answer);
    inbox->answer = json_spelling(answer);
    inbox->sent = 0;
    json_decref(answer);
}

/* False once the ring holds no more of the next event. */
static bool take_event(Collector *collector, Inbox *inbox, Ring *ring) {
    RecordEvent *event = &inbox->event;
    if (!inbox->body) {
        if (!receive(inbox, ring, event, sizeof *event))
            return false;
        inbox->garbled = event->kind >= EVENT_KINDS || event->body_bytes > LARGEST_BODY;
        if (inbox->garbled)
            return false;
        inbox->body = event->body_bytes ? allocate(event->body_bytes + 1, 1) : NULL;
    }
    if (inbox->body && !receive(inbox, ring, inbox->body, event->body_bytes))
        return false;
    deliver(collector, inbox, inbox->body ? inbox->body : "");
    free(inbox->body);
    inbox->body = NULL;
    return true;
}

static void send_answer(Inbox *inbox, Ring *ring) {
    size_t size = strlen(inbox->answer) + 1;
    inbox->sent += ring_put(ring, inbox->answer + inbox->sent, size - inbox->sent);
    if (inbox->sent == size) {
        free(inbox->answer);
        inbox->answer = NULL;
    }
}

/* Takes about a ring's worth, so that one busy process cannot keep the others waiting. */
static void serve(Collector *collector, Inbox *inbox, HubChannel *channel) {
    if (!inbox->participant)
        inbox->participant = record_admit(collector->record);
    uint64_t read = channel->events.read, answered = channel->answers.written;
    while (!inbox->garbled && channel->events.read - read <= RING_BYTES &&
           take_event(collector, inbox, &channel->events))
        continue;
    if (inbox->garbled) /* the end of an event can no longer be found */
        channel->abandoned = true;
    if (inbox->answer)
        send_answer(inbox, &channel->answers);
    if (channel->events.read - read > RING_BYTES)
        sem_post(&collector->hub->bell);
    int posts = 0;
    if ((read != channel->events.read || answered != channel->answers.written) &&
        sem_getvalue(&channel->progress, &posts) == 0 && posts <= 0)
        sem_post(&channel->progress);
}

static void close_inbox(Collector *collector, Inbox *inbox) {
    if (inbox->garbled)
        record_note_unchecked(collector->record, "part of a process",
                              "it overwrote the memory through which it reports");
    free(inbox->body);
    free(inbox->answer);
    *inbox = (Inbox){0};
}

static void serve_all(Collector *collector, bool last_time) {
    Hub *hub = collector->hub;
    for (size_t i = 0; i < HUB_CHANNELS; i++) {
        Inbox *inbox = &collector->inboxes[i];
        pid_t user = hub->users[i];
        if (!user)
            continue;
        bool gone =
            !process_exists(user); /* asked first, so that nothing can follow what we take */
        serve(collector, inbox, &hub->channels[i]);
        if (last_time && !gone && !inbox->has_left && user != hub->owner && !hub->killed)
            record_note_unchecked(collector->record, "the rest of a process",
                                  "it outlived the program, and reports by itself from there on");
        if (gone || last_time)
            close_inbox(collector, inbox);
        if (gone)
            hub_release(hub, i);
    }
}

static void *collect(void *data) {
    Collector *collector = data;
    while (!collector->stopping) {
        os_semaphore_wait(&collector->hub->bell, TICK_SECONDS);
        serve_all(collector, false);
    }
    serve_all(collector, true);
    if (collector->hub->outsiders)
        record_note_unchecked(collector->record, "a process",
                              "it had options for a record of its own, or ran beside too many "
                              "others, and so reported by itself");
    return NULL;
}

Collector *collector_start(Hub *hub, Record *record) {
    Collector *collector = allocate(1, sizeof *collector);
    collector->hub = hub;
    collector->record = record;
    int status = os_thread_start(&collector->thread, collect, collector);
    if (status)
        fatal("cannot start a thread: %s", strerror(status));
    return collector;
}

bool collector_is_this_thread(const Collector *collector) {
    return pthread_equal(collector->thread, pthread_self());
}

void collector_stop(Collector *collector) {
    collector->hub->closed = collector->stopping = true;
    sem_post(&collector->hub->bell);
    pthread_join(collector->thread, NULL);
}
