/* An arbcheck shim for a static arbiter of one resource, whose grants come from a later task.
 * Replace each vendor_ name with your own. As written, it expects:
 *
 *   void vendor_init(void);
 *   bool vendor_request(uint8_t client);     false if its queue of tasks is full
 *   bool vendor_release(uint8_t client);     the same; also cancels a wait
 *   bool vendor_run_task(void);              runs one task; false if there was none
 *
 * and that the library signals vendor_granted, which the application defines. */
#include "arbcheck.h"
#include "vendor.h"

/* The sink of the call in progress. It is valid only until that call returns. */
static arbcheck_sink *replies;

void vendor_granted(uint8_t client) { replies->emit(replies, ARBCHECK_GRANT, client, 0); }

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    if (topology->processes > VENDOR_CLIENTS || topology->resources != 1) return 0; /* declined */
    vendor_init();
    return &replies; /* The library has no handle, so any pointer but NULL will do. */
}

void arbcheck_destroy(void *arbiter) { (void)arbiter; }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)arbiter, (void)resource;
    replies = sink;
    return vendor_request((uint8_t)process) ? ARBCHECK_OK : ARBCHECK_REFUSED;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)arbiter, (void)resource;
    replies = sink;
    /* A grant is owed even if its client has cancelled since. If vendor_release takes back one that
     * is posted and not yet signalled, let it out first: while (vendor_run_task()) {} */
    return vendor_release((uint8_t)process) ? ARBCHECK_OK : ARBCHECK_REFUSED;
}

/* One task, not all of them: arbcheck sends inputs between tasks, where the races are. */
int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink) {
    (void)arbiter;
    replies = sink;
    return vendor_run_task();
}
