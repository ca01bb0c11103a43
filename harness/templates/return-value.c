/* An arbcheck shim for a library that answers with its return value.
 * Replace each vendor_ name with your own. As written, it expects:
 *
 *   vendor_bank *vendor_open(unsigned locks);              NULL if that is too many
 *   void vendor_close(vendor_bank *);
 *   int vendor_trylock(vendor_bank *, unsigned lock);      0, VENDOR_BUSY or another error
 *   int vendor_unlock(vendor_bank *, unsigned lock);       0 or an error
 *
 * Keep no record of holders here: a shim that decides anything hides the library's faults. */
#include "arbcheck.h"
#include "vendor.h"

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

/* NULL declines a topology, and arbcheck goes on with the others. */
void *arbcheck_create(const arbcheck_topology *topology) { return vendor_open(topology->resources); }

void arbcheck_destroy(void *arbiter) { vendor_close((vendor_bank *)arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    int result = vendor_trylock((vendor_bank *)arbiter, resource);
    if (result != 0 && result != VENDOR_BUSY) return result;
    /* "Busy" is an answer, not an error. */
    sink->emit(sink, result == 0 ? ARBCHECK_GRANT : ARBCHECK_DENY, process, resource);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)process; /* The library need not know who calls: under try-lock, only a holder frees. */
    (void)sink;
    return vendor_unlock((vendor_bank *)arbiter, resource);
}
