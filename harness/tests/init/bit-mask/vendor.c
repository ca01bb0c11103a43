#include "vendor.h"

static uint32_t token; /* one bit, which goes round until it meets a request */
static uint32_t output;

void vendor_reset(void) {
    token = 1;
    output = 0;
}

uint32_t vendor_clock(uint32_t requests) {
    uint32_t grants = output;
    while (requests && !(token & requests)) token = token << 1 | token >> 31;
    output = token & requests;
#ifdef FAULTY
    output |= grants & 4;
#endif
    return grants;
}
