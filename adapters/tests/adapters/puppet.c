/* Grants every request. Each test defines the macros that make it misbehave. */
#define _GNU_SOURCE
#include "arbcheck.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION ARBCHECK_ABI_VERSION
#endif
#ifndef ON_REQUEST
#define ON_REQUEST
#endif
#ifndef EXTRA
#define EXTRA
#endif

EXTRA

uint32_t arbcheck_abi_version(void) { return VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    return topology->resources > 4 ? NULL : calloc(1, sizeof(int32_t));
}

void arbcheck_destroy(void *arbiter) { free(arbiter); }

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    ON_REQUEST;
    *(int32_t *)arbiter = process;
    sink->emit(sink, ARBCHECK_GRANT, process, resource);
    return ARBCHECK_OK;
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    return -22;
}

int32_t arbcheck_owner(void *arbiter, int32_t resource) { return *(int32_t *)arbiter; }
