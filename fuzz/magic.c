/* A sound arbiter with one fault, which blind search does not find: after requests by seven
 * particular processes in a row, it refuses that of an eighth. */
#include "arbcheck.h"

#define arbcheck_create sound_create
#define arbcheck_request sound_request
#include "../examples/c/sound.c"
#undef arbcheck_create
#undef arbcheck_request

/* Volatile, so that each stage stays a branch of its own, which coverage can reward. */
static volatile int matched;

void *arbcheck_create(const arbcheck_topology *topology) {
    matched = 0;
    return sound_create(topology);
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    int stage = matched;
    matched = 0;
    if (!in_range(arbiter, process, resource)) return ARBCHECK_REFUSED;
    if (process == 37) matched = 1;
    if (stage == 1 && process == 11) matched = 2;
    if (stage == 2 && process == 58) matched = 3;
    if (stage == 3 && process == 23) matched = 4;
    if (stage == 4 && process == 6) matched = 5;
    if (stage == 5 && process == 49) matched = 6;
    if (stage == 6 && process == 30) matched = 7;
    if (stage == 7 && process == 14) return ARBCHECK_REFUSED;
    return sound_request(arbiter, process, resource, sink);
}
