/* An arbcheck shim for a clocked arbiter of one resource, with a request line and a grant line
 * for each client. Replace each vendor_ name with your own. As written, it expects:
 *
 *   void vendor_reset(void);
 *   uint32_t vendor_clock(uint32_t requests);     runs one cycle and returns the grant lines
 *
 * A client raises its line to request, and keeps it up until it frees. */
#include "arbcheck.h"
#include "vendor.h"

enum { LATENCY = 4 }; /* the cycles that the grant lines may take to follow the request lines */

typedef struct {
    uint32_t requests, grants;
} wires;

static void reply_to_each(uint32_t clients, uint32_t kind, arbcheck_sink *sink) {
    for (int32_t client = 0; clients; client++, clients >>= 1)
        if (clients & 1) sink->emit(sink, kind, client, 0);
}

/* Turns the edges of the grant lines into replies, in every cycle, so that a glitch shows. */
static int32_t run_clock(wires *lines, arbcheck_sink *sink) {
    for (int cycle = 0; cycle < LATENCY; cycle++) {
        uint32_t grants = vendor_clock(lines->requests);
        reply_to_each(lines->grants & ~grants & lines->requests, ARBCHECK_REVOKE, sink);
        reply_to_each(grants & ~lines->grants, ARBCHECK_GRANT, sink);
        lines->grants = grants;
    }
    /* A line that is stuck high has no edge, but still grants. */
    reply_to_each(lines->grants & ~lines->requests, ARBCHECK_GRANT, sink);
    return ARBCHECK_OK;
}

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    static wires lines;
    if (topology->processes > VENDOR_CLIENTS || topology->resources != 1) return 0; /* declined */
    lines.requests = lines.grants = 0;
    vendor_reset();
    return &lines;
}

void arbcheck_destroy(void *arbiter) { (void)arbiter; }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)resource;
    ((wires *)arbiter)->requests |= UINT32_C(1) << process;
    return run_clock((wires *)arbiter, sink);
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)resource;
    ((wires *)arbiter)->requests &= ~(UINT32_C(1) << process);
    return run_clock((wires *)arbiter, sink);
}
