/* Index arbiters for many threads. Every build is sound when one thread calls it. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sched.h>

#include "index.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

#ifdef LOCK_ORDER_DEADLOCK
static pthread_mutex_t reply_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_both(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    sched_yield(); /* opens the window on a single core too */
    pthread_mutex_lock(second);
}
#endif

static void unlock(void) {
#ifdef LOCK_ORDER_DEADLOCK
    pthread_mutex_unlock(&reply_lock);
#endif
    pthread_mutex_unlock(&table_lock);
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }
void *arbcheck_create(const arbcheck_topology *topology) { return table_new(topology); }
void arbcheck_destroy(void *arbiter) { table_delete(arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Table *t = arbiter;
#ifdef LOCK_ORDER_DEADLOCK
    lock_both(&table_lock, &reply_lock);
#else
    pthread_mutex_lock(&table_lock);
#endif
#ifdef CHECK_THEN_ACT
    /* Every access is locked, so a data race detector has nothing to say. */
    if (table_has(t, process, resource) && !t->word[resource]) {
        unlock();
        sched_yield();
        pthread_mutex_lock(&table_lock);
        t->word[resource] = 0; /* "known" to be free */
    }
#endif
    table_request(t, process, resource, sink);
    unlock();
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
#ifdef LOCK_ORDER_DEADLOCK
    lock_both(&reply_lock, &table_lock);
#else
    pthread_mutex_lock(&table_lock);
#endif
    table_free(arbiter, process, resource, sink);
    unlock();
    return ARBCHECK_OK;
}
