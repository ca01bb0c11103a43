/* A sound index protocol, for the builds that differ only in what surrounds it.
 *
 * Each resource is one word, so a zeroed table has every resource free. */
#ifndef INDEX_H
#define INDEX_H
#include <stdbool.h>
#include <stdlib.h>

#include "arbcheck.h"

/* A word has two fields, each a process number plus one, and a flag. */
#define FIELD_BITS 31
#define FIELD_MASK ((UINT64_C(1) << FIELD_BITS) - 1)
#define WANTED (UINT64_C(1) << 63)

typedef struct {
    uint32_t processes, resources;
    uint32_t *priority;
    uint64_t *word;
} Table;

static inline uint64_t field(int32_t process) { return (uint64_t)process + 1; }
static inline int32_t holder_of(uint64_t word) { return (int32_t)(word & FIELD_MASK) - 1; }
static inline int32_t rival_of(uint64_t word) { return holder_of(word >> FIELD_BITS); }
static inline int32_t waiter_of(uint64_t word) { return word & WANTED ? rival_of(word) : ARBCHECK_NOBODY; }

static inline void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) abort();
    return memory;
}

static inline Table *table_new(const arbcheck_topology *topology) {
    Table *t = zeroed(1, sizeof *t);
    t->processes = topology->processes;
    t->resources = topology->resources;
    t->priority = zeroed(t->processes, sizeof *t->priority);
    t->word = zeroed(t->resources, sizeof *t->word);
    for (uint32_t p = 0; p < t->processes; p++) t->priority[p] = topology->priorities[p];
    return t;
}

static inline void table_delete(Table *t) {
    free(t->priority);
    free(t->word);
    free(t);
}

static inline bool table_has(const Table *t, int32_t process, int32_t resource) {
    return (uint32_t)process < t->processes && (uint32_t)resource < t->resources;
}

static inline void table_request(Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    if (!table_has(t, process, resource)) return;
    uint64_t *word = &t->word[resource];
    int32_t holder = holder_of(*word), rival = rival_of(*word);
    if (process == holder) return;
    if (!*word) {
        *word = field(process);
        sink->emit(sink, ARBCHECK_GRANT, process, resource);
    } else if (process == rival) {
        *word |= WANTED;
    } else if (rival == ARBCHECK_NOBODY && t->priority[process] > t->priority[holder]) {
        *word |= field(process) << FIELD_BITS | WANTED;
        sink->emit(sink, ARBCHECK_RESCIND, holder, resource);
    } else {
        sink->emit(sink, ARBCHECK_DENY, process, resource);
    }
}

static inline void table_free(Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    if (!table_has(t, process, resource)) return;
    uint64_t *word = &t->word[resource];
    if (process == rival_of(*word)) *word &= ~WANTED;
    if (process != holder_of(*word)) return;
    *word = field(waiter_of(*word));
    if (*word) sink->emit(sink, ARBCHECK_GRANT, holder_of(*word), resource);
}

#endif
