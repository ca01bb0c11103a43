/* An arbiter that follows the index protocol.
 *
 *     cc -shared -fPIC -I adapters/include examples/c/sound.c -o sound.so
 *     arbcheck check ./sound.so
 *
 * A free resource goes to whoever asks. The first process that outranks the holder becomes its
 * challenger, and the holder is asked to let go. Everyone else is denied. */
#include <stdbool.h>
#include <stdlib.h>

#include "arbcheck.h"

enum { MAX_PROCESSES = 512, MAX_RESOURCES = 512 };

typedef struct {
    int32_t holder;
    int32_t challenger; /* keeps its place after it withdraws, until the hold ends */
    bool waiting;       /* the challenger still wants the resource */
} Resource;

typedef struct {
    uint32_t processes, resources;
    uint32_t priority[MAX_PROCESSES];
    Resource resource[MAX_RESOURCES];
} Arbiter;

static Resource held_by(int32_t process) { return (Resource){process, ARBCHECK_NOBODY, false}; }

/* The casts make negative numbers huge, so one comparison covers both ends. */
static bool in_range(const Arbiter *a, int32_t process, int32_t resource) {
    return (uint32_t)process < a->processes && (uint32_t)resource < a->resources;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    /* Declining a topology is no fault: arbcheck goes on with others. */
    if (topology->processes > MAX_PROCESSES || topology->resources > MAX_RESOURCES) return NULL;
    Arbiter *a = malloc(sizeof *a);
    if (!a) return NULL;
    a->processes = topology->processes;
    a->resources = topology->resources;
    for (uint32_t p = 0; p < a->processes; p++) a->priority[p] = topology->priorities[p];
    for (uint32_t r = 0; r < a->resources; r++) a->resource[r] = held_by(ARBCHECK_NOBODY);
    return a;
}

void arbcheck_destroy(void *arbiter) { free(arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    if (!in_range(a, process, resource)) return ARBCHECK_REFUSED;
    Resource *r = &a->resource[resource];

    if (r->holder == ARBCHECK_NOBODY) {
        *r = held_by(process);
        sink->emit(sink, ARBCHECK_GRANT, process, resource);
    } else if (process == r->holder) {
        /* It has the resource already. */
    } else if (process == r->challenger) {
        r->waiting = true; /* the holder has been asked once, and that is enough */
    } else if (r->challenger == ARBCHECK_NOBODY && a->priority[process] > a->priority[r->holder]) {
        r->challenger = process;
        r->waiting = true;
        sink->emit(sink, ARBCHECK_RESCIND, r->holder, resource);
    } else {
        sink->emit(sink, ARBCHECK_DENY, process, resource);
    }
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    if (!in_range(a, process, resource)) return ARBCHECK_REFUSED;
    Resource *r = &a->resource[resource];

    if (process == r->challenger) {
        r->waiting = false;
    } else if (process == r->holder && r->waiting) {
        *r = held_by(r->challenger);
        sink->emit(sink, ARBCHECK_GRANT, r->holder, resource);
    } else if (process == r->holder) {
        *r = held_by(ARBCHECK_NOBODY);
    }
    return ARBCHECK_OK;
}

/* The probes are optional. They reveal a wrong state at once, before any reply shows it. */

int32_t arbcheck_owner(void *arbiter, int32_t resource) {
    const Arbiter *a = arbiter;
    return (uint32_t)resource < a->resources ? a->resource[resource].holder : ARBCHECK_NOBODY;
}

int32_t arbcheck_waiting(void *arbiter, int32_t resource) {
    const Arbiter *a = arbiter;
    if ((uint32_t)resource >= a->resources || !a->resource[resource].waiting) return ARBCHECK_NOBODY;
    return a->resource[resource].challenger;
}
