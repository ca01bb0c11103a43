/* Ways for an arbiter to go wrong. */
#ifndef MISHAPS_H
#define MISHAPS_H
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Both are volatile, or the compiler would put a trap in place of the store, or drop it. */
static inline void segfault(void) {
    volatile int *volatile nowhere = NULL;
    *nowhere = 1;
}

static inline void spin(void) {
    for (volatile bool forever = true; forever;) continue;
}

static inline void ignore_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int number = 1; number < 32; number++) signal(number, SIG_IGN);
}

/* The time is scrambled, since a coarse clock ends in zeros and retries come at even intervals. */
static inline bool one_time_in_five(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_nsec * UINT64_C(0x9E3779B97F4A7C15) >> 40) % 5 == 0;
}

#endif
