/* Index arbiters with the slips of real firmware. With no macro defined, the code is sound.
 *
 * A resource is a list of claims from a pool: the holder's, then perhaps a challenger's.
 * No build has undefined behaviour, so each fault is the same on every compiler. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "arbcheck.h"

#ifdef SIGN_AND_TOGGLE
#define NEGATIVE_PROCESS
#define WITHDRAWAL_TOGGLES
#endif
#ifdef MASK_AND_CACHE
#define MASK_TRUNCATED
#define STALE_DENIAL_CACHE
#endif
#ifdef CODE_NESTING_AND_FLAG
#define ERROR_ON_REPEAT
#define HOLDS_NEST
#define RESCIND_FLAG_STICKS
#endif

#ifdef PROCESS_IN_INT8
typedef int8_t ProcessId;
#else
typedef int32_t ProcessId;
#endif

enum { SPARE_CLAIMS = 30, ERROR_ALREADY_WAITING = 5 };

typedef struct Claim {
    struct Claim *next;
    ProcessId process;
    uint32_t priority;
    bool withdrawn;
    uint8_t stamp;    /* AGE_WRAPS */
    uint32_t nesting; /* HOLDS_NEST, REPEATS_WITHDRAW */
} Claim;

typedef struct {
    int32_t processes, resources;
    uint32_t *priority;
    Claim *pool, *unused;
    Claim **claims;      /* for each resource */
    uint64_t *contested; /* a bit for each resource: it has a challenger */
    uint8_t *rescinded;  /* for each resource: its holder has been asked to free it */

    /* Each of these matters to one fault only. */
    uint8_t *holds; /* for each process */
    uint8_t clock;
    uint32_t strays;
    uint16_t sequence, newest_sequence;
    bool cache_valid;
    int32_t cached_process, cached_resource;
    int32_t last_requested;
    uint32_t last_granted_priority;
} Arbiter;

/* ---- Memory ---- */

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) abort();
    return memory;
}

static void give_back(Arbiter *a, Claim *claim) {
    claim->next = a->unused;
    a->unused = claim;
}

static Claim *take_claim(Arbiter *a, int32_t process) {
    Claim *claim = a->unused;
    if (!claim) return NULL;
    a->unused = claim->next;
    claim->next = NULL;
    claim->process = (ProcessId)process;
    claim->priority = process < 0 ? 0 : a->priority[process];
    claim->stamp = a->clock;
    claim->nesting = 0;
#ifndef RECYCLED_CLAIM_DIRTY
    claim->withdrawn = false;
#endif
    return claim;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    /* One entry too many, so that an off-by-one stays inside the tables. */
    size_t processes = (size_t)topology->processes + 1, resources = (size_t)topology->resources + 1;
    size_t claims = 2 * (size_t)topology->resources + SPARE_CLAIMS;
    Arbiter *a = zeroed(1, sizeof *a);
    a->processes = (int32_t)topology->processes;
    a->resources = (int32_t)topology->resources;
    a->priority = zeroed(processes, sizeof *a->priority);
    a->holds = zeroed(processes, sizeof *a->holds);
    a->claims = zeroed(resources, sizeof *a->claims);
    a->contested = zeroed(resources / 64 + 1, sizeof *a->contested);
    a->rescinded = zeroed(resources, sizeof *a->rescinded);
    a->pool = zeroed(claims, sizeof *a->pool);
    for (size_t c = 0; c < claims; c++) give_back(a, &a->pool[c]);

    size_t copied = topology->processes;
#ifdef ODD_COUNT_LOSES_PRIORITY
    copied = copied / 2 * 2; /* in whole 64-bit words */
#endif
    for (size_t p = 0; p < copied; p++) a->priority[p] = topology->priorities[p];
#ifdef MALLOC_NOT_CLEARED
    /* What a used heap leaves after a memset of sizeof(pointer) bytes. */
    if (resources > 8) memset(a->rescinded + 8, 0xA5, resources - 8);
#endif
    return a;
}

void arbcheck_destroy(void *arbiter) {
    Arbiter *a = arbiter;
    free(a->priority);
    free(a->holds);
    free(a->claims);
    free(a->contested);
    free(a->rescinded);
    free(a->pool);
    free(a);
}

/* ---- Numbers ---- */

static bool accepts(Arbiter *a, int32_t process, int32_t resource) {
    int32_t last_resource = a->resources - 1;
#ifdef LAST_RESOURCE_IGNORED
    last_resource--;
#endif
#ifdef ONE_RESOURCE_TOO_MANY
    last_resource++;
#endif
#ifndef NEGATIVE_PROCESS
    if (process < 0) return false;
#endif
#ifdef STRAYS_LEAK
    if (resource > last_resource) a->strays++;
    if (a->strays >= 1000) return false;
#endif
    if (process >= a->processes || resource < 0 || resource > last_resource) return false;
#ifdef SEQUENCE_WRAPS
    /* A filter for duplicate messages. */
    if (++a->sequence <= a->newest_sequence) return false;
    a->newest_sequence = a->sequence;
#endif
    return true;
}

static int32_t slot_of(int32_t resource) {
#ifdef RESOURCE_IN_UINT8
    return (uint8_t)resource;
#else
    return resource;
#endif
}

static uint64_t bit_of(int32_t slot) {
#ifdef MASK_TRUNCATED
    return (uint32_t)(UINT64_C(1) << slot % 64);
#else
    return UINT64_C(1) << slot % 64;
#endif
}

/* ---- Requests ---- */

static void grant(Arbiter *a, const Claim *claim, int32_t process, int32_t resource, arbcheck_sink *sink) {
#ifdef HOLD_COUNT_SATURATES
    if (a->holds[process] < 7) a->holds[process]++;
#endif
    a->last_granted_priority = claim->priority;
    sink->emit(sink, ARBCHECK_GRANT, process, resource);
}

static int32_t deny(Arbiter *a, int32_t process, int32_t resource, arbcheck_sink *sink) {
    a->cache_valid = true;
    a->cached_process = process;
    a->cached_resource = resource;
    sink->emit(sink, ARBCHECK_DENY, process, resource);
#ifdef DENY_RETURNS_REFUSED
    return ARBCHECK_REFUSED;
#else
    return ARBCHECK_OK;
#endif
}

static int32_t claim_anew(Arbiter *a, int32_t process, int32_t resource, arbcheck_sink *sink) {
    int32_t slot = slot_of(resource);
    Claim *holder = a->claims[slot], *claim = take_claim(a, process);
    if (!claim) return deny(a, process, resource, sink);
#ifdef WITHDRAWALS_FILL_A_TABLE
    int withdrawn = 0;
    for (int32_t r = 0; !holder && r < a->resources; r++) {
        const Claim *other = a->claims[r] ? a->claims[r]->next : NULL;
        withdrawn += other && other->withdrawn && other->process == process;
    }
    if (withdrawn >= 10) {
        give_back(a, claim);
        return deny(a, process, resource, sink);
    }
#endif
    if (!holder) {
        a->claims[slot] = claim;
        grant(a, claim, process, resource, sink);
        return ARBCHECK_OK;
    }

#ifdef PRIORITY_OF_WRONG_PROCESS
    bool outranks = claim->priority > a->last_granted_priority;
#else
    bool outranks = claim->priority > holder->priority;
#endif
    if (holder->next || !outranks) {
#ifndef POOL_LEAKS_ON_DENY
        give_back(a, claim);
#endif
        return deny(a, process, resource, sink);
    }
    holder->next = claim;
    a->contested[slot / 64] |= bit_of(slot);
    if (!a->rescinded[slot]) sink->emit(sink, ARBCHECK_RESCIND, holder->process, resource);
    a->rescinded[slot] = true;
    return ARBCHECK_OK;
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    if (!accepts(a, process, resource)) return ARBCHECK_OK;
    a->clock++;
    a->last_requested = resource;
#ifdef STALE_DENIAL_CACHE
    /* Any other request empties the cache, but a free does not. */
    if (a->cache_valid && a->cached_process == process && a->cached_resource == resource)
        return deny(a, process, resource, sink);
    a->cache_valid = false;
#endif

    Claim *holder = a->claims[slot_of(resource)], *challenger = holder ? holder->next : NULL;
    if (holder && holder->process == process) {
        holder->nesting++;
        return ARBCHECK_OK;
    }
    if (challenger && challenger->process == process) {
#ifdef ERROR_ON_REPEAT
        if (!challenger->withdrawn) return ERROR_ALREADY_WAITING;
#endif
        challenger->withdrawn = false;
#ifdef REPEATS_WITHDRAW
        challenger->withdrawn = ++challenger->nesting == 64;
#endif
        return ARBCHECK_OK;
    }
    return claim_anew(a, process, resource, sink);
}

/* ---- Frees ---- */

static void release(Arbiter *a, int32_t resource, arbcheck_sink *sink) {
    int32_t slot = slot_of(resource);
    Claim *holder = a->claims[slot], *challenger = holder->next;
#ifdef HOLDS_NEST
    if (holder->nesting > 0) {
        holder->nesting--;
        return;
    }
#endif
#ifdef HOLD_COUNT_SATURATES
    if (a->holds[holder->process] == 0) return;
    a->holds[holder->process]--;
#endif

    bool hand_over = (a->contested[slot / 64] & bit_of(slot)) && !challenger->withdrawn;
#ifdef AGE_WRAPS
    /* A sanity check: a challenger cannot be older than the hold. */
    hand_over = hand_over && challenger->stamp >= holder->stamp;
#endif
    a->contested[slot / 64] &= ~bit_of(slot);
#ifndef RESCIND_FLAG_STICKS
    a->rescinded[slot] = false;
#endif
    a->claims[slot] = hand_over ? challenger : NULL;
    give_back(a, holder);
#ifdef HANDOVER_WRONG_RESOURCE
    resource = a->last_requested;
#endif
    if (hand_over) grant(a, challenger, challenger->process, resource, sink);
    else if (challenger) give_back(a, challenger);
}

static void withdraw(Arbiter *a, int32_t resource) {
    Claim *challenger = a->claims[slot_of(resource)]->next;
#ifdef SQUARE_IGNORES_WITHDRAWAL
    if (a->processes == a->resources) return;
#endif
#ifdef WITHDRAWAL_TOGGLES
    challenger->withdrawn = !challenger->withdrawn;
#else
    challenger->withdrawn = true;
#endif
}

static bool holds(const Arbiter *a, int32_t process, int32_t resource) {
    const Claim *holder = a->claims[slot_of(resource)];
    return holder && holder->process == process;
}

static bool challenges(const Arbiter *a, int32_t process, int32_t resource) {
    const Claim *holder = a->claims[slot_of(resource)];
    return holder && holder->next && holder->next->process == process;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
#ifdef FREE_CLAMPS_RESOURCE
    if (resource >= a->resources) resource = a->resources - 1;
#endif
    if (!accepts(a, process, resource)) return ARBCHECK_OK;

    if (holds(a, process, resource)) {
        release(a, resource, sink);
#ifdef FREE_RELEASES_ALL
        for (int32_t r = 0; r < a->resources; r++)
            if (holds(a, process, r)) release(a, r, sink);
#endif
    } else if (challenges(a, process, resource)) {
        withdraw(a, resource);
#ifdef WITHDRAWS_EVERYWHERE
        for (int32_t r = 0; r < a->resources; r++)
            if (challenges(a, process, r)) withdraw(a, r);
#endif
    }
    return ARBCHECK_OK;
}
