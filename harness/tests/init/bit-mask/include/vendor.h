/* A model of a clocked round-robin arbiter with a registered output. */
#include <stdint.h>

enum { VENDOR_CLIENTS = 32 };

void vendor_reset(void);
uint32_t vendor_clock(uint32_t requests);
