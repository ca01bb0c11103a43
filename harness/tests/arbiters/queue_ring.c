/* First come first served as small firmware does it: a ring of four waiters for each resource,
 * no withdrawal, and an error code for a repeated request. Aborts on forbidden inputs. */
#include <stdbool.h>
#include <stdlib.h>

#include "arbcheck.h"

#ifdef RING_INDEX_IN_A_BYTE
/* The index runs freely, which is right only if the size divides its range. */
enum { SLOTS = 7, INDICES = 256 };
#else
enum { SLOTS = 4, INDICES = SLOTS };
#endif
enum { ERROR_BUSY = 16 };

typedef struct {
    bool held;
    int32_t holder;
    unsigned first, count, denials;
    int32_t slot[SLOTS + 1]; /* the last one catches the faulty build's stray write */
} Ring;

typedef struct {
    uint32_t processes, resources;
    Ring ring[];
} Arbiter;

static Ring *look_up(Arbiter *a, int32_t process, int32_t resource) {
    if ((uint32_t)process >= a->processes || (uint32_t)resource >= a->resources) abort();
    return &a->ring[resource];
}

static bool holds_or_waits(const Ring *ring, int32_t process) {
    for (unsigned i = 0; i < ring->count; i++)
        if (ring->slot[(ring->first + i) % INDICES % SLOTS] == process) return true;
    return ring->held && ring->holder == process;
}

static void push(Ring *ring, int32_t process) {
    unsigned at = ring->first + ring->count++;
#ifdef RING_WRAPS_LATE
    if (at > SLOTS) at -= SLOTS;
#else
    at = at % INDICES % SLOTS;
#endif
    ring->slot[at] = process;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    Arbiter *a = calloc(1, sizeof *a + topology->resources * sizeof(Ring));
    if (!a) return NULL;
    a->processes = topology->processes;
    a->resources = topology->resources;
    return a;
}

void arbcheck_destroy(void *arbiter) { free(arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Ring *ring = look_up(arbiter, process, resource);
    if (holds_or_waits(ring, process)) return ERROR_BUSY;
    if (!ring->held) {
        ring->held = true;
        ring->holder = process;
        sink->emit(sink, ARBCHECK_GRANT, process, resource);
    } else if (ring->count == SLOTS) {
#ifdef DENIALS_OVERFLOW
        if (++ring->denials == 256) return ARBCHECK_OK;
#endif
        sink->emit(sink, ARBCHECK_DENY, process, resource);
    } else {
        push(ring, process);
    }
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Ring *ring = look_up(arbiter, process, resource);
    if (!ring->held || ring->holder != process) abort();
    ring->denials = 0;
    ring->held = ring->count > 0;
    if (ring->held) {
        ring->holder = ring->slot[ring->first % SLOTS];
        ring->first = (ring->first + 1) % INDICES;
        ring->count--;
        sink->emit(sink, ARBCHECK_GRANT, ring->holder, resource);
    }
    return ARBCHECK_OK;
}
