/* An arbcheck shim for a library that calls back, before the call that caused it returns.
 * Replace each vendor_ name with your own. As written, it expects:
 *
 *   typedef void vendor_callback(void *context, int client, int resource);
 *   vendor_manager *vendor_open(unsigned clients, unsigned resources, vendor_callback *, void *context);
 *   void vendor_close(vendor_manager *);
 *   int vendor_acquire(vendor_manager *, int client, int resource);     0 or an error
 *   int vendor_release(vendor_manager *, int client, int resource);     also cancels a wait
 *
 * If the callback comes from a task that runs afterwards, start from later-event instead. */
#include "arbcheck.h"
#include "vendor.h"

/* The sink of the call in progress. It is valid only until that call returns. */
static arbcheck_sink *replies;

/* Write one of these for each kind of reply that the library has. */
static void on_grant(void *context, int client, int resource) {
    (void)context;
    replies->emit(replies, ARBCHECK_GRANT, client, resource);
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

/* NULL declines a topology. If clients have priorities, copy topology->priorities here. */
void *arbcheck_create(const arbcheck_topology *topology) {
    return vendor_open(topology->processes, topology->resources, on_grant, 0);
}

void arbcheck_destroy(void *arbiter) { vendor_close((vendor_manager *)arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    replies = sink;
    return vendor_acquire((vendor_manager *)arbiter, process, resource);
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    replies = sink;
    return vendor_release((vendor_manager *)arbiter, process, resource);
}
