#include "sim/events/hub.h"

#include "sim/os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Change it with this folder's or sim/record/event.h's layout: a program may have an older cusim
 * linked in. */
static const uint64_t protocol = 0x637573696d000001; /* "cusim", then the version */

static size_t least(uint64_t a, uint64_t b) {
    return (size_t)(a < b ? a : b);
}

/* Never more than the ring holds, whatever a wild store has done to its counters. */
static size_t ring_filled(Ring *ring) {
    return least(ring->written - ring->read, RING_BYTES);
}

size_t ring_put(Ring *ring, const void *bytes, size_t size) {
    uint64_t written = ring->written;
    size_t count = least(size, RING_BYTES - ring_filled(ring)), at = written % RING_BYTES;
    size_t first = least(count, RING_BYTES - at);
    memcpy(ring->bytes + at, bytes, first);
    memcpy(ring->bytes, (const uint8_t *)bytes + first, count - first);
    atomic_store_explicit(&ring->written, written + count, memory_order_release);
    return count;
}

size_t ring_take(Ring *ring, void *bytes, size_t size) {
    uint64_t read = ring->read;
    size_t count = least(size, ring_filled(ring)), at = read % RING_BYTES;
    size_t first = least(count, RING_BYTES - at);
    memcpy(bytes, ring->bytes + at, first);
    memcpy((uint8_t *)bytes + first, ring->bytes, count - first);
    atomic_store_explicit(&ring->read, read + count, memory_order_release);
    return count;
}

Hub *hub_create(int *address) {
    Hub *hub = os_shared_create(sizeof *hub, address);
    if (!hub)
        fatal("cannot make shared memory for the record: %s", strerror(errno));
    hub->protocol = protocol;
    hub->owner = getpid();
    hub->began = wall_seconds();
    sem_init(&hub->bell, true, 0);
    return hub;
}

Hub *hub_inherited(void) {
    const char *address = getenv(HUB_VARIABLE);
    pid_t creator = 0;
    Hub *hub = address && *address
                   ? os_shared_attach((int)strtol(address, NULL, 10), sizeof *hub, &creator)
                   : NULL;
    /* In another namespace of processes, our pid would mean nothing to the owner. */
    if (!hub || (hub->protocol == protocol && hub->owner == creator))
        return hub;
    os_shared_detach(hub);
    return NULL;
}

HubChannel *hub_join(Hub *hub) {
    for (size_t i = 0; i < HUB_CHANNELS && !hub->closed; i++) {
        if (atomic_compare_exchange_strong(&hub->users[i], &(pid_t){0}, getpid())) {
            sem_init(&hub->channels[i].progress, true, 0);
            return &hub->channels[i];
        }
    }
    return NULL;
}

void hub_release(Hub *hub, size_t channel) {
    Ring *events = &hub->channels[channel].events, *answers = &hub->channels[channel].answers;
    events->written = events->read = answers->written = answers->read = 0;
    hub->channels[channel].abandoned = false;
    hub->users[channel] = 0;
}

bool process_exists(pid_t process) {
    return kill(process, 0) == 0 || errno != ESRCH;
}
