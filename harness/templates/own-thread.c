/* An arbcheck shim for a library that replies from a thread of its own.
 * Replace each vendor_ name with your own. As written, it expects:
 *
 *   typedef void vendor_callback(int client);               called on the library's thread
 *   vendor_server *vendor_start(unsigned clients, vendor_callback *);
 *   void vendor_stop(vendor_server *);                      joins the thread
 *   void vendor_acquire(vendor_server *, int client);
 *   void vendor_release(vendor_server *, int client);       also cancels a wait
 *   void vendor_flush(vendor_server *);                     returns once earlier calls are served
 *
 * Without a flush, post a message that has an answer and wait for that. Never sleep for a fixed
 * time: on a busy machine a late reply would look like a lost one. */
#include "arbcheck.h"
#include "vendor.h"
#include <pthread.h>
#include <stdlib.h>

/* A sink belongs to the call that it was given to, so replies wait here for the next poll. */
enum { ROOM = 1 << 16 };
static int granted[ROOM];
static unsigned waiting;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void on_grant(int client) {
    pthread_mutex_lock(&lock);
    if (waiting == ROOM) abort();
    granted[waiting++] = client;
    pthread_mutex_unlock(&lock);
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    if (topology->resources != 1) return 0; /* declined */
    waiting = 0;
    return vendor_start(topology->processes, on_grant);
}

void arbcheck_destroy(void *arbiter) { vendor_stop((vendor_server *)arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)resource, (void)sink;
    vendor_acquire((vendor_server *)arbiter, process);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)resource, (void)sink;
    vendor_release((vendor_server *)arbiter, process);
    return ARBCHECK_OK;
}

/* Returning 0 says that no reply is still to come, which only the flush can make true. */
int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink) {
    vendor_flush((vendor_server *)arbiter);
    pthread_mutex_lock(&lock);
    for (unsigned at = 0; at < waiting; at++) sink->emit(sink, ARBCHECK_GRANT, granted[at], 0);
    waiting = 0;
    pthread_mutex_unlock(&lock);
    return 0;
}
