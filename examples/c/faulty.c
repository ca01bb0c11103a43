/* An arbiter for the index protocol with one slip in it, marked below.
 *
 *     cc -shared -fPIC -I adapters/include examples/c/faulty.c -o faulty.so
 *     arbcheck check ./faulty.so
 *
 * Granting, denying, preempting and withdrawing all work, so the obvious unit tests pass. */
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

    if (process != r->holder) {
        /* THE SLIP: this should ask whether the process is the challenger. As it is, a
         * bystander's free withdraws the challenger, which then waits forever. */
        r->waiting = false;
    } else if (r->waiting) {
        *r = held_by(r->challenger);
        sink->emit(sink, ARBCHECK_GRANT, r->holder, resource);
    } else {
        *r = held_by(ARBCHECK_NOBODY);
    }
    return ARBCHECK_OK;
}
