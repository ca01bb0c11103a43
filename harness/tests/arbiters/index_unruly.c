/* Index arbiters that answer rightly, and do to their process what a library should not. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "index.h"

/* Volatile, or the compiler would drop memory that nothing reads. */
static inline void leak(size_t bytes) {
    void *volatile memory = zeroed(1, bytes);
    memset(memory, 1, bytes);
}

static inline void *idle(void *nothing) {
    for (;;) pause();
    return nothing;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    static unsigned instances;
    instances++;
#ifdef LEAKS_EACH_INSTANCE
    leak(16 << 20);
#endif
#ifdef CLOSES_DESCRIPTORS
    for (int descriptor = 0; descriptor < 64; descriptor++) close(descriptor);
#endif
#ifdef STARTS_THREADS
    pthread_t thread;
    if (instances <= 8) pthread_create(&thread, NULL, idle, NULL);
#endif
#ifdef FORKS
    if (instances <= 2 && fork() == 0) idle(NULL);
#endif
#ifdef FORKS_AND_RETURNS
    if (instances == 1) fork();
#endif
    return table_new(topology);
}

void arbcheck_destroy(void *arbiter) {
#ifdef NEVER_DESTROYS
    idle(NULL);
#endif
    table_delete(arbiter);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    Table *t = arbiter;
    if (table_has(t, process, resource) && process == waiter_of(t->word[resource])) {
#ifdef EATS_MEMORY
        for (;;) leak(1 << 20);
#endif
#ifdef SLOW
        static bool rested;
        if (!rested) nanosleep(&(struct timespec){.tv_nsec = 300 * 1000 * 1000}, NULL);
        rested = true;
#endif
    }
    table_request(t, process, resource, sink);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    table_free(arbiter, process, resource, sink);
    return ARBCHECK_OK;
}
