/* Sound index arbiters, with habits of real libraries that must not cause a finding. */
#include <stdio.h>

#include "index.h"

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

#ifdef FIXED_TOPOLOGY
const arbcheck_topology *arbcheck_fixed_topology(void) {
    static const uint32_t priorities[] = {1, 2, 1, 1, 2, 1, 2};
    static const arbcheck_topology topology = {7, 5, priorities};
    return &topology;
}
#endif

#ifdef GLOBAL_STATE
enum { GLOBAL_LIMIT = 1024 };

/* The words are zeroed when the library is loaded, and never again. */
void *arbcheck_create(const arbcheck_topology *topology) {
    static uint32_t priority[GLOBAL_LIMIT];
    static uint64_t word[GLOBAL_LIMIT];
    static Table table;
    if (topology->processes > GLOBAL_LIMIT || topology->resources > GLOBAL_LIMIT) return NULL;
    for (uint32_t p = 0; p < topology->processes; p++) priority[p] = topology->priorities[p];
    table = (Table){topology->processes, topology->resources, priority, word};
    return &table;
}

void arbcheck_destroy(void *arbiter) { (void)arbiter; }
#else
void *arbcheck_create(const arbcheck_topology *topology) {
#ifdef FIXED_TOPOLOGY
    topology = arbcheck_fixed_topology();
#endif
#ifdef DECLINES_LARGE
    if (topology->processes > 47) return NULL;
#endif
    return table_new(topology);
}

void arbcheck_destroy(void *arbiter) { table_delete(arbiter); }
#endif

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
#ifdef PRINTS
    printf("arbiter: process %d asks for resource %d\n", process, resource);
#endif
    table_request(arbiter, process, resource, sink);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
#ifdef PRINTS
    fprintf(stderr, "arbiter: process %d gives up resource %d\n", process, resource);
#endif
    table_free(arbiter, process, resource, sink);
    return ARBCHECK_OK;
}

#ifdef PROBES
static uint64_t word_of(const Table *t, int32_t resource) {
    return (uint32_t)resource < t->resources ? t->word[resource] : 0;
}

int32_t arbcheck_owner(void *arbiter, int32_t resource) { return holder_of(word_of(arbiter, resource)); }
int32_t arbcheck_waiting(void *arbiter, int32_t resource) { return waiter_of(word_of(arbiter, resource)); }
#endif
