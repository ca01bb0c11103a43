/* Priority arbiters on a textbook binary heap, which is not stable: with three waiters or more,
 * equals can leave in another order than they came. HEAP_RISES_ONCE mends that, and has another fault. */
#include <stdbool.h>
#include <stdlib.h>

#include "arbcheck.h"

typedef struct {
    int32_t process;
    uint64_t priority;
} Entry;

typedef struct {
    bool held;
    int32_t holder;
    uint32_t count, arrivals;
    Entry *entry; /* allocated for the first waiter */
} Heap;

typedef struct {
    uint32_t processes, resources;
    uint32_t *priority;
    Heap *heap;
} Arbiter;

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) abort();
    return memory;
}

/* Puts the entry in the hole, or as far above or below it as its priority demands. */
static void settle(Heap *h, uint32_t hole, Entry entry) {
    for (; hole > 0 && h->entry[(hole - 1) / 2].priority < entry.priority; hole = (hole - 1) / 2)
        h->entry[hole] = h->entry[(hole - 1) / 2];
    for (uint32_t child; (child = 2 * hole + 1) < h->count; hole = child) {
        if (child + 1 < h->count && h->entry[child + 1].priority > h->entry[child].priority) child++;
        if (h->entry[child].priority <= entry.priority) break;
        h->entry[hole] = h->entry[child];
    }
    h->entry[hole] = entry;
}

static int32_t take(Heap *h, uint32_t at) {
    int32_t process = h->entry[at].process;
    if (at == --h->count) return process;
#ifdef HEAP_RISES_ONCE
    if (at > 0 && h->entry[(at - 1) / 2].priority < h->entry[h->count].priority) {
        h->entry[at] = h->entry[(at - 1) / 2];
        h->entry[(at - 1) / 2] = h->entry[h->count];
        return process;
    }
#endif
    settle(h, at, h->entry[h->count]);
    return process;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
#ifdef HEAP_RISES_ONCE
    if (topology->processes > 16) return NULL;
#endif
    Arbiter *a = zeroed(1, sizeof *a);
    a->processes = topology->processes;
    a->resources = topology->resources;
    a->priority = zeroed(a->processes, sizeof *a->priority);
    a->heap = zeroed(a->resources, sizeof *a->heap);
    for (uint32_t p = 0; p < a->processes; p++) a->priority[p] = topology->priorities[p];
    return a;
}

void arbcheck_destroy(void *arbiter) {
    Arbiter *a = arbiter;
    for (uint32_t r = 0; r < a->resources; r++) free(a->heap[r].entry);
    free(a->heap);
    free(a->priority);
    free(a);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Heap *h = &a->heap[resource];
    if (!h->held) {
        h->held = true;
        h->holder = process;
        sink->emit(sink, ARBCHECK_GRANT, process, resource);
    } else if (h->count < a->processes) {
        if (!h->entry) h->entry = zeroed(a->processes, sizeof *h->entry);
        uint64_t priority = a->priority[process];
#ifdef HEAP_RISES_ONCE
        priority = priority << 32 | (UINT32_MAX - h->arrivals++);
#endif
        settle(h, h->count++, (Entry){process, priority});
    }
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Heap *h = &a->heap[resource];
    if (!h->held || h->holder != process) {
        for (uint32_t at = 0; at < h->count; at++)
            if (h->entry[at].process == process) take(h, at);
    } else if (h->count > 0) {
        h->holder = take(h, 0);
        sink->emit(sink, ARBCHECK_GRANT, h->holder, resource);
    } else {
        h->held = false;
    }
    return ARBCHECK_OK;
}
