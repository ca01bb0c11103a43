/* A first-come, first-served arbiter whose calls only post tasks. */
#include <stdbool.h>
#include <stdint.h>

enum { VENDOR_CLIENTS = 16 };

void vendor_init(void);
bool vendor_request(uint8_t client);
bool vendor_release(uint8_t client);
bool vendor_run_task(void);

/* Defined by the application. */
void vendor_granted(uint8_t client);
