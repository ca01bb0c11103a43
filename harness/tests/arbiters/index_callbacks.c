/* Index arbiters whose clients may call back from a reply. Every build is sound if none does. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "index.h"

typedef void Operation(Table *t, int32_t process, int32_t resource, arbcheck_sink *sink);

#if defined REPLIES_UNDER_LOCK
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void apply(Operation *operation, Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    pthread_mutex_lock(&lock);
    operation(t, process, resource, sink);
    pthread_mutex_unlock(&lock);
}
#elif defined STORES_AFTER_REPLY
/* Works on a copy, and so overwrites whatever a nested call has done. */
static void apply(Operation *operation, Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Table draft = *t;
    draft.word = zeroed(t->resources, sizeof *t->word);
    bool valid = table_has(t, process, resource);
    if (valid) draft.word[resource] = t->word[resource];
    operation(&draft, process, resource, sink);
    if (valid) t->word[resource] = draft.word[resource];
    free(draft.word);
}
#elif defined REFUSES_NESTED_CALLS
static bool is_busy;

static void apply(Operation *operation, Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    is_busy = true;
    operation(t, process, resource, sink);
    is_busy = false;
}
#else
/* Re-entrant, since a reply is the last thing that an operation does. */
static void apply(Operation *operation, Table *t, int32_t process, int32_t resource, arbcheck_sink *sink) {
    operation(t, process, resource, sink);
}
#endif

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }
void *arbcheck_create(const arbcheck_topology *topology) { return table_new(topology); }
void arbcheck_destroy(void *arbiter) { table_delete(arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    apply(table_request, arbiter, process, resource, sink);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
#ifdef REFUSES_NESTED_CALLS
    if (is_busy) return ARBCHECK_REFUSED;
#endif
    apply(table_free, arbiter, process, resource, sink);
    return ARBCHECK_OK;
}
