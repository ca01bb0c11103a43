/* Index arbiters that crash, hang or break the interface. arbcheck must outlive each of them. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>

#include "index.h"
#include "mishaps.h"

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
#ifdef CRASH_IN_CREATE
    segfault();
#endif
    return table_new(topology);
}

void arbcheck_destroy(void *arbiter) {
    Table *t = arbiter;
#ifdef CRASH_IN_DESTROY
    if (t->resources > 2) segfault();
#endif
    table_delete(t);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Table *t = arbiter;
    if (!table_has(t, process, resource)) return ARBCHECK_OK;
    uint64_t word = t->word[resource];

    if (process == holder_of(word)) {
#ifdef EVENT_OF_UNKNOWN_KIND
        sink->emit(sink, 99, process, resource);
#endif
    } else if (process == waiter_of(word)) {
#ifdef ABORTS
        abort();
#endif
#ifdef ENDLESS_EVENTS
        for (;;) sink->emit(sink, ARBCHECK_RESCIND, holder_of(word), resource);
#endif
    } else if (process == rival_of(word)) {
#ifdef SPINS
        spin();
#endif
    }
    table_request(t, process, resource, sink);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Table *t = arbiter;
    if (!table_has(t, process, resource)) return ARBCHECK_OK;
    uint64_t word = t->word[resource];

    if (process == waiter_of(word)) {
#ifdef PRINTS_THEN_SEGFAULTS
        /* Not flushed: the line is lost unless the tester has seen to that. */
        printf("arbiter: unlinking waiter %d\n", process);
        segfault();
#endif
    } else if (process == holder_of(word) && word & WANTED) {
#ifdef SPINS_IGNORING_SIGNALS
        ignore_signals();
        spin();
#endif
#ifdef EVENT_OUT_OF_RANGE
        t->word[resource] = field(waiter_of(word));
        sink->emit(sink, ARBCHECK_GRANT, INT32_MAX, resource);
#endif
#ifdef INTERMITTENT
        if (one_time_in_five()) t->word[resource] &= ~WANTED;
#endif
    } else if (process == holder_of(word) && rival_of(word) != ARBCHECK_NOBODY) {
#ifdef EXITS_WITH_ZERO
        exit(0);
#endif
    }
    table_free(t, process, resource, sink);
    return ARBCHECK_OK;
}
