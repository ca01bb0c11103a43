/* A sound arbiter but for one read past its memory, which only AddressSanitizer notices. */
#include "arbcheck.h"

#define arbcheck_free sound_free
#include "../examples/c/sound.c"
#undef arbcheck_free

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    if (process == 1) (void)((volatile char *)arbiter)[sizeof(Arbiter)];
    return sound_free(arbiter, process, resource, sink);
}
