/* An arbcheck shim for a library of fixed size whose replies are read after each call.
 * Replace each vendor_ name with your own. As written, it expects:
 *
 *   void vendor_init(vendor_arbiter *);
 *   void vendor_request(vendor_arbiter *, int process, int resource);
 *   void vendor_free(vendor_arbiter *, int process, int resource);
 *   int vendor_granted(const vendor_arbiter *, int resource);     a process, or VENDOR_NOBODY
 *
 * and vendor_denied, vendor_rescinded and vendor_owner, which look like vendor_granted. */
#include "arbcheck.h"
#include "vendor.h"

/* The sizes and priorities that the library was built with. */
enum { PROCESSES = 4, RESOURCES = 3 };
static const uint32_t priorities[PROCESSES] = {1, 1, 2, 2};
static const arbcheck_topology fixed = {PROCESSES, RESOURCES, priorities};

static vendor_arbiter instance;

static void reply(arbcheck_sink *sink, uint32_t kind, int process, int32_t resource) {
    if (process != VENDOR_NOBODY) sink->emit(sink, kind, process, resource);
}

/* Read every getter after every call: a reply that should not be there is a fault too. */
static int32_t read_replies(const vendor_arbiter *arbiter, int32_t resource, arbcheck_sink *sink) {
    reply(sink, ARBCHECK_GRANT, vendor_granted(arbiter, resource), resource);
    reply(sink, ARBCHECK_DENY, vendor_denied(arbiter, resource), resource);
    reply(sink, ARBCHECK_RESCIND, vendor_rescinded(arbiter, resource), resource);
    return ARBCHECK_OK;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

const arbcheck_topology *arbcheck_fixed_topology(void) { return &fixed; }

void *arbcheck_create(const arbcheck_topology *topology) {
    (void)topology;
    vendor_init(&instance);
    return &instance;
}

void arbcheck_destroy(void *arbiter) { (void)arbiter; }

/* Pass invalid numbers on as they are: the library's range checks are under test. */
int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    vendor_request((vendor_arbiter *)arbiter, process, resource);
    return read_replies((vendor_arbiter *)arbiter, resource, sink);
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    vendor_free((vendor_arbiter *)arbiter, process, resource);
    return read_replies((vendor_arbiter *)arbiter, resource, sink);
}

/* Optional: delete it if the library cannot say who holds a resource. */
int32_t arbcheck_owner(void *arbiter, int32_t resource) {
    int owner = vendor_owner((vendor_arbiter *)arbiter, resource);
    return owner == VENDOR_NOBODY ? ARBCHECK_NOBODY : owner;
}
