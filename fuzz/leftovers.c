/* An arbiter that is sound in a fresh process, and refuses everything from its tenth instance on. */
#include "arbcheck.h"

#define arbcheck_destroy sound_destroy
#define arbcheck_request sound_request
#include "../examples/c/sound.c"
#undef arbcheck_destroy
#undef arbcheck_request

static int slots_leaked;

void arbcheck_destroy(void *arbiter) {
    slots_leaked++;
    sound_destroy(arbiter);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    return slots_leaked < 9 ? sound_request(arbiter, process, resource, sink) : ARBCHECK_REFUSED;
}
