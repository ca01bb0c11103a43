/* Sound arbiters for the queueing specs. With no macro defined, this is first come first served.
 *
 * They abort on an input that the specs forbid, so a test notices if one is ever sent.
 * The cost of a call depends on the length of one queue, and not on the topology. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arbcheck.h"
#include "mailbox.h"

#if defined(PREEMPTIVE) || defined(LEASE)
#define RESCINDS
#endif

enum { LEASE_TICKS = 3 };

/* A list of numbers that grows. A zeroed one is empty. */
typedef struct {
    int32_t *item;
    uint32_t count, capacity;
} List;

/* A zeroed one is free, so that creating an arbiter needs no loop. */
typedef struct {
    List waiters; /* oldest first */
    int32_t holder;
    bool held, rescinded;
    uint8_t ticks; /* since the rescind */
} Resource;

typedef struct {
    uint32_t processes, resources;
    uint32_t *priority;
    Resource *resource;
    List allocated; /* the resources whose lists have memory to free */
    List due;       /* the resources that a tick or a poll must visit, in ascending order */
    uint32_t draws;
    Mailbox mailbox;
} Arbiter;

static void require(bool condition, const char *complaint) {
    if (condition) return;
    fprintf(stderr, "arbiter: %s\n", complaint);
    abort();
}

static void *checked(void *memory) {
    require(memory != NULL, "out of memory");
    return memory;
}

/* ---- Lists ---- */

/* Returns the count if the item is not there. */
static uint32_t find(const List *list, int32_t item) {
    uint32_t at = 0;
    while (at < list->count && list->item[at] != item) at++;
    return at;
}

static void append(List *list, int32_t item) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 8;
        list->item = checked(realloc(list->item, list->capacity * sizeof *list->item));
    }
    list->item[list->count++] = item;
}

static int32_t take(List *list, uint32_t at) {
    int32_t item = list->item[at];
    list->count--;
    memmove(list->item + at, list->item + at + 1, (list->count - at) * sizeof *list->item);
    return item;
}

#if defined(LEASE) || defined(ANY_DEFERRED)
static void mark_due(Arbiter *a, int32_t resource) {
    List *due = &a->due;
    if (find(due, resource) < due->count) return;
    append(due, resource);
    uint32_t at = due->count - 1;
    for (; at > 0 && due->item[at - 1] > resource; at--) due->item[at] = due->item[at - 1];
    due->item[at] = resource;
}
#endif

/* ---- Who is next: a position among the waiters, of which there is at least one ---- */

#if defined(PRIORITY) || defined(RESCINDS)
static uint32_t choose(Arbiter *a, const Resource *r) {
    const int32_t *waiter = r->waiters.item;
    uint32_t best = 0;
    for (uint32_t at = 1; at < r->waiters.count; at++)
        if (a->priority[waiter[at]] > a->priority[waiter[best]]) best = at;
    return best;
}
#elif defined(ROUND_ROBIN)
static uint32_t choose(Arbiter *a, const Resource *r) {
    (void)a;
    const int32_t *waiter = r->waiters.item;
    uint32_t best = 0;
    /* As unsigned distances, the numbers below the holder's come after all those above it. */
    for (uint32_t at = 1; at < r->waiters.count; at++)
        if ((uint32_t)(waiter[at] - r->holder) < (uint32_t)(waiter[best] - r->holder)) best = at;
    return best;
}
#elif defined(ANY) || defined(ANY_DEFERRED)
static uint32_t choose(Arbiter *a, const Resource *r) {
    return (++a->draws * UINT32_C(2654435761) >> 12) % r->waiters.count;
}
#else
static uint32_t choose(Arbiter *a, const Resource *r) {
    (void)a;
    (void)r;
    return 0;
}
#endif

/* ---- The protocol ---- */

static Resource *look_up(Arbiter *a, int32_t process, int32_t resource) {
    require((uint32_t)process < a->processes && (uint32_t)resource < a->resources, "invalid number");
    return &a->resource[resource];
}

static void grant(Resource *r, int32_t process, int32_t resource, arbcheck_sink *sink) {
    r->held = true;
    r->holder = process;
    sink->emit(sink, ARBCHECK_GRANT, process, resource);
}

static void grant_next(Arbiter *a, int32_t resource, arbcheck_sink *sink) {
    Resource *r = &a->resource[resource];
    if (!r->held && r->waiters.count > 0) grant(r, take(&r->waiters, choose(a, r)), resource, sink);
}

static void end_hold(Arbiter *a, int32_t resource, arbcheck_sink *sink) {
    Resource *r = &a->resource[resource];
#ifdef LEASE
    if (r->rescinded) take(&a->due, find(&a->due, resource));
#endif
    r->held = r->rescinded = false;
#ifdef ANY_DEFERRED
    (void)sink;
    if (r->waiters.count > 0) mark_due(a, resource);
#else
    grant_next(a, resource, sink);
#endif
}

static void on_request(Arbiter *a, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Resource *r = look_up(a, process, resource);
    require(!r->held || r->holder != process, "request by the holder");
    require(find(&r->waiters, process) == r->waiters.count, "request by a waiter");
    if (!r->held) {
        grant(r, process, resource, sink);
        return;
    }
#ifdef TRY_LOCK
    sink->emit(sink, ARBCHECK_DENY, process, resource);
    return;
#endif
    if (!r->waiters.item) append(&a->allocated, resource);
    append(&r->waiters, process);
#ifdef RESCINDS
    if (r->rescinded || a->priority[process] <= a->priority[r->holder]) return;
    r->rescinded = true;
    sink->emit(sink, ARBCHECK_RESCIND, r->holder, resource);
#endif
#ifdef LEASE
    r->ticks = 0;
    mark_due(a, resource);
#endif
}

static void on_free(Arbiter *a, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Resource *r = look_up(a, process, resource);
    if (r->held && r->holder == process) {
        end_hold(a, resource, sink);
        return;
    }
    uint32_t at = find(&r->waiters, process);
    require(at < r->waiters.count, "free by a process that neither holds nor waits");
    take(&r->waiters, at);
}

static void handle(Arbiter *a, Letter letter, arbcheck_sink *sink) {
    if (letter.is_request) on_request(a, letter.process, letter.resource, sink);
    else on_free(a, letter.process, letter.resource, sink);
}

static int32_t receive(Arbiter *a, Letter letter, arbcheck_sink *sink) {
#ifdef FIFO_MAILBOX
    (void)sink;
    return mailbox_put(&a->mailbox, letter) ? ARBCHECK_OK : ARBCHECK_REFUSED;
#else
    handle(a, letter, sink);
    return ARBCHECK_OK;
#endif
}

/* ---- The interface ---- */

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    Arbiter *a = checked(calloc(1, sizeof *a));
    a->processes = topology->processes;
    a->resources = topology->resources;
    a->priority = checked(malloc(a->processes * sizeof *a->priority));
    memcpy(a->priority, topology->priorities, a->processes * sizeof *a->priority);
    a->resource = checked(calloc(a->resources, sizeof *a->resource));
    return a;
}

void arbcheck_destroy(void *arbiter) {
    Arbiter *a = arbiter;
    for (uint32_t at = 0; at < a->allocated.count; at++) free(a->resource[a->allocated.item[at]].waiters.item);
    free(a->allocated.item);
    free(a->due.item);
    free(a->resource);
    free(a->priority);
    free(a);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    return receive(arbiter, (Letter){true, process, resource}, sink);
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    return receive(arbiter, (Letter){false, process, resource}, sink);
}

#if (defined(FIFO) || defined(PRIORITY)) && !defined(NO_PROBES)
int32_t arbcheck_owner(void *arbiter, int32_t resource) {
    const Resource *r = look_up(arbiter, 0, resource);
    return r->held ? r->holder : ARBCHECK_NOBODY;
}

int32_t arbcheck_waiting(void *arbiter, int32_t resource) {
    const Resource *r = look_up(arbiter, 0, resource);
    return r->waiters.count > 0 ? r->waiters.item[choose(arbiter, r)] : ARBCHECK_NOBODY;
}
#endif

#ifdef LEASE
int32_t arbcheck_tick(void *arbiter, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    for (uint32_t at = 0; at < a->due.count;) {
        int32_t resource = a->due.item[at];
        Resource *r = &a->resource[resource];
        if (++r->ticks < LEASE_TICKS) {
            at++;
            continue;
        }
        sink->emit(sink, ARBCHECK_REVOKE, r->holder, resource);
        end_hold(a, resource, sink); /* takes it off the list */
    }
    return ARBCHECK_OK;
}
#endif

#ifdef ANY_DEFERRED
int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    if (a->due.count == 0) return 0;
    /* A newcomer may have taken the resource by now, or the waiters may have left. */
    grant_next(a, take(&a->due, a->due.count - 1), sink);
    return 1;
}
#endif

#ifdef FIFO_MAILBOX
int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Letter letter;
    if (!mailbox_take(&a->mailbox, &letter)) return 0;
    handle(a, letter, sink);
    return 1;
}
#endif
