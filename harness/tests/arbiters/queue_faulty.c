/* Faulty arbiters for the queueing specs, on linked lists.
 *
 * They put up with misuse: once a fault has struck, a legal input can look like misuse here,
 * and an abort would turn one fault into two findings. */
#include <stdbool.h>
#include <stdlib.h>

#include "arbcheck.h"

#if defined(LEASE_EVICTS_EARLY) || defined(LEASE_TIMER_NOT_RESET) || defined(LEASE_ENDS_ON_WITHDRAWAL) || \
    defined(LEASE_ONE_EVICTION_A_TICK) || defined(LEASE_CLOCK_WRAPS) || defined(LEASE_EVICTS_THE_UNDISTURBED) || \
    defined(LEASE_SKIPS_A_TICK) || defined(EVICTION_IN_A_CROWD) || defined(LONG_LEASE_RESTARTS)
#define EVICTS
#endif
#if defined(EVICTS) || defined(RESCINDS_TWICE) || defined(RESCIND_OUTLIVES_HOLD)
#define RESCINDS
#endif

#if defined(SQUARE_PRIORITY_BYTE) || defined(ONE_SIZE_PRIORITY_BYTE)
#define PRIORITY_IN_A_BYTE
#endif
#if defined(RESCINDS) || defined(PRIORITY_CLAMPED) || defined(PRIORITY_IN_A_BYTE) || defined(PRIORITY_CAPPED) || \
    defined(HIGH_WITHDRAWAL_CLEARS) || defined(RANGE_PRIORITY_NIBBLE)
#define RANKS
#endif

#ifdef LEASE_EVICTS_EARLY
enum { LEASE_TICKS = 2 };
#elif defined(LONG_LEASE_RESTARTS)
enum { LEASE_TICKS = 300 };
#else
enum { LEASE_TICKS = 3 };
#endif

typedef struct Waiter {
    struct Waiter *next;
    int32_t process;
    uint32_t priority;
    uint16_t ticket;
} Waiter;

typedef struct {
    Waiter *waiters; /* oldest first */
    int32_t holder;
    bool rescinded, timing;
    unsigned ticks, hand_overs, leaked;
    uint16_t deadline, age, tickets;
} Resource;

typedef struct {
    uint32_t resources, nodes;
    uint16_t now;
    uint32_t *priority;
    Resource resource[];
} Arbiter;

static void *zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) abort();
    return memory;
}

static int32_t take(Waiter **link) {
    Waiter *waiter = *link;
    int32_t process = waiter->process;
    *link = waiter->next;
    free(waiter);
    return process;
}

static inline unsigned waiting(const Resource *r) {
    unsigned count = 0;
    for (const Waiter *waiter = r->waiters; waiter; waiter = waiter->next) count++;
    return count;
}

static void enqueue(Resource *r, int32_t process, uint32_t priority) {
    unsigned ahead = 0;
    Waiter **end = &r->waiters;
    for (; *end; end = &(*end)->next) ahead++;
#ifdef FORGETS_NINTH_WAITER
    if (ahead == 8) return;
#endif
#ifdef PRIORITY_CLAMPED
    if (priority > 4) priority = 4;
#elif defined(PRIORITY_CAPPED)
    if (priority > 999) priority = 999;
#elif defined(PRIORITY_IN_A_BYTE)
    priority = (uint8_t)priority;
#elif defined(RANGE_PRIORITY_NIBBLE)
    priority &= 0xf;
#endif
    *end = zeroed(sizeof **end);
    **end = (Waiter){NULL, process, priority, r->tickets++};
#ifdef WAITER_65_OVERWRITES
    if (ahead == 64) take(&r->waiters);
#endif
    (void)ahead;
}

static void withdraw(Resource *r, int32_t process) {
    Waiter **link = &r->waiters;
    while (*link && (*link)->process != process) link = &(*link)->next;
    if (!*link) return;
#ifdef MIDDLE_WITHDRAWAL_LEAKS
    r->leaked += link != &r->waiters && (*link)->next;
#elif defined(HIGH_WITHDRAWAL_CLEARS)
    /* As if a second word of a bitmap were cleared whole. */
    if ((*link)->priority >= 32 && (*link)->next && (*link)->next->priority >= 32) take(link);
#endif
    take(link);
#ifdef WITHDRAWAL_CUTS_LIST
    /* As if the predecessor's link were set to NULL, which is right for the last waiter only. */
    while (link != &r->waiters && *link) take(link);
#endif
#ifdef WITHDRAWAL_SWAPS_LAST
    /* As an array does that moves its last item into the gap. */
    Waiter **last = link;
    while (*last && (*last)->next) last = &(*last)->next;
    if (last != link) {
        Waiter *moved = *last;
        *last = NULL;
        moved->next = *link;
        *link = moved;
    }
#endif
#ifdef LEASE_ENDS_ON_WITHDRAWAL
    if (!r->waiters) r->timing = false;
#endif
}

/* Whether a later waiter goes before an earlier one. */
static bool overtakes(const Waiter *later, const Waiter *earlier, int32_t holder) {
    (void)later;
    (void)earlier;
    (void)holder;
#if defined(LAST_COME_FIRST_SERVED)
    return true;
#elif defined(EQUALS_NEWEST_FIRST)
    return later->priority >= earlier->priority;
#elif defined(RANKS)
    return later->priority > earlier->priority;
#elif defined(TICKET_WRAPS)
    return later->ticket < earlier->ticket;
#elif defined(TICKET_DIFFERENCE_OVERFLOWS)
    return (int16_t)(later->ticket - earlier->ticket) < 0;
#elif defined(OVERTAKEN_TICKET_OVERFLOWS)
    if (later->priority != earlier->priority) return later->priority > earlier->priority;
    return (int16_t)(later->ticket - earlier->ticket) < 0;
#elif defined(POINTER_NEVER_MOVES)
    return later->process < earlier->process;
#elif defined(POINTER_NEVER_WRAPS)
    return later->process > holder && (earlier->process < holder || later->process < earlier->process);
#else
    return false;
#endif
}

static void hand_over(Resource *r, int32_t resource, arbcheck_sink *sink) {
    Waiter **best = &r->waiters;
    for (Waiter **link = best; *link; link = &(*link)->next)
        if (overtakes(*link, *best, r->holder)) best = link;
    r->holder = *best ? take(best) : ARBCHECK_NOBODY;
    if (r->holder != ARBCHECK_NOBODY) sink->emit(sink, ARBCHECK_GRANT, r->holder, resource);
    r->timing = false;
    r->age = 0;
#ifdef RESCIND_OUTLIVES_HOLD
    if (r->holder == ARBCHECK_NOBODY) r->rescinded = false;
#else
    r->rescinded = false;
#endif
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
#ifdef SHARED_POOL_TOO_SMALL
    if (topology->processes > 16 || topology->resources > 16) return NULL;
#elif defined(SQUARE_PRIORITY_BYTE)
    if (topology->processes != topology->resources || topology->processes < 4) return NULL;
#elif defined(ONE_SIZE_PRIORITY_BYTE)
    if (topology->processes != 11 || topology->resources != 15) return NULL;
#elif defined(TWO_SIZES_WAITER_LOST)
    if (!(topology->processes == 4 && topology->resources == 2) && !(topology->processes == 40 && topology->resources == 6))
        return NULL;
#elif defined(CELL_LIMIT_WAITER_LOST)
    if (topology->processes * topology->resources > 96) return NULL;
#endif
    for (uint32_t p = 0; p < topology->processes; p++) {
#if defined(DISTINCT_PRIORITIES_IGNORED)
        for (uint32_t q = 0; q < p; q++)
            if (topology->priorities[p] == topology->priorities[q]) return NULL;
#elif defined(FALLING_PRIORITIES_IGNORED)
        if (p > 0 && topology->priorities[p] >= topology->priorities[p - 1]) return NULL;
#elif defined(RISING_PRIORITIES_IGNORED)
        if (p > 0 && topology->priorities[p] < topology->priorities[p - 1]) return NULL;
#elif defined(RANGE_PRIORITY_NIBBLE)
        if (topology->priorities[p] < 5 || topology->priorities[p] > 20) return NULL;
#elif defined(PRIORITY_FLAG_IGNORED)
        if (topology->priorities[p] > 1) return NULL;
#endif
    }
    Arbiter *a = zeroed(sizeof *a + topology->resources * sizeof(Resource));
    a->resources = topology->resources;
    a->priority = zeroed(topology->processes * sizeof *a->priority);
    for (uint32_t p = 0; p < topology->processes; p++) a->priority[p] = topology->priorities[p];
    for (uint32_t r = 0; r < a->resources; r++) a->resource[r].holder = ARBCHECK_NOBODY;
    return a;
}

void arbcheck_destroy(void *arbiter) {
    Arbiter *a = arbiter;
    for (uint32_t r = 0; r < a->resources; r++)
        while (a->resource[r].waiters) take(&a->resource[r].waiters);
    free(a->priority);
    free(a);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Resource *r = &a->resource[resource];
#ifdef TABLE_SKIPS_A_SLOT
    unsigned held = 0;
    for (uint32_t other = 1; other < a->resources; other++) held += a->resource[other].holder != ARBCHECK_NOBODY;
    if (held == 20 && r->holder == ARBCHECK_NOBODY && resource > 0) return ARBCHECK_OK;
#endif
    if (r->holder == ARBCHECK_NOBODY) {
        r->holder = process;
        sink->emit(sink, ARBCHECK_GRANT, process, resource);
        return ARBCHECK_OK;
    }
#ifdef MIDDLE_WITHDRAWAL_LEAKS
    if (r->leaked == 400) return ARBCHECK_REFUSED;
#elif defined(SHARED_POOL_TOO_SMALL)
    if (++a->nodes > 200) return ARBCHECK_REFUSED;
#elif defined(TWO_SIZES_WAITER_LOST)
    if (process >= 32) return ARBCHECK_OK;
#elif defined(CELL_LIMIT_WAITER_LOST)
    if (resource >= 32) return ARBCHECK_OK;
#elif defined(LONG_LEASE_RESTARTS)
    r->ticks = 0;
#endif
#ifdef DENIED_STAYS_QUEUED
    sink->emit(sink, ARBCHECK_DENY, process, resource);
    withdraw(r, process); /* or retries would pile up */
#endif
    enqueue(r, process, a->priority[process]);
#ifdef RESCINDS_TWICE
    r->rescinded = false;
#endif
#ifdef RESCINDS
    if (r->rescinded || a->priority[process] <= a->priority[r->holder]) return ARBCHECK_OK;
    r->rescinded = r->timing = true;
    r->deadline = a->now + LEASE_TICKS;
#ifndef LEASE_TIMER_NOT_RESET
    r->ticks = 0;
#endif
    sink->emit(sink, ARBCHECK_RESCIND, r->holder, resource);
#endif
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Resource *r = &a->resource[resource];
    a->nodes -= r->waiters && a->nodes;
    if (process != r->holder) {
        withdraw(r, process);
        return ARBCHECK_OK;
    }
    r->hand_overs = r->waiters ? r->hand_overs + 1 : 0;
#ifdef HAND_OVER_ABORTS
    if (r->hand_overs == 8) abort();
#endif
#ifdef BUSY_HAND_OVER_LOST
    if (r->hand_overs == 1000) take(&r->waiters);
#endif
    hand_over(r, resource, sink);
#ifdef WAKES_TWO_WAITERS
    if (r->waiters) hand_over(r, resource, sink);
#endif
    return ARBCHECK_OK;
}

#ifdef EVICTS
int32_t arbcheck_tick(void *arbiter, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    a->now++;
#ifdef LEASE_SKIPS_A_TICK
    if (a->now == 1000) return ARBCHECK_OK;
#endif
    for (int32_t resource = 0; (uint32_t)resource < a->resources; resource++) {
        Resource *r = &a->resource[resource];
        bool due = r->timing && ++r->ticks >= LEASE_TICKS;
#if defined(LEASE_CLOCK_WRAPS)
        due = r->timing && a->now >= r->deadline;
#elif defined(LEASE_EVICTS_THE_UNDISTURBED)
        due |= r->holder != ARBCHECK_NOBODY && ++r->age == 1000;
#endif
        if (!due) continue;
        r->ticks = 0;
        sink->emit(sink, ARBCHECK_REVOKE, r->holder, resource);
        hand_over(r, resource, sink);
#ifdef EVICTION_IN_A_CROWD
        r->rescinded = waiting(r) > 16;
#endif
#ifdef LEASE_ONE_EVICTION_A_TICK
        break;
#endif
    }
    return ARBCHECK_OK;
}
#endif
