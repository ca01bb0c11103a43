/* The circuit, as the shim from `arbcheck init bit-mask` expects it. */
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif

enum { VENDOR_CLIENTS = 8 };

void vendor_reset(void);
uint32_t vendor_clock(uint32_t requests);

#ifdef __cplusplus
}
#endif
