/* The C interface between arbcheck and a resource arbiter, version 1.
 *
 * Define the five required functions, and any of the optional ones, in a shared library or
 * in a shim around your own interface. Then run `arbcheck check` on it.
 *
 * Processes and resources are numbered from 0. Unless `--threads` is given, every call comes
 * from one thread, and at most one arbiter exists at a time.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */
#ifndef ARBCHECK_H
#define ARBCHECK_H
#include <stdint.h>
#ifdef __cplusplus
extern "C" {
#endif

#define ARBCHECK_ABI_VERSION 1

/* Keeps the functions visible in a library built with -fvisibility=hidden. */
#ifdef __GNUC__
#define ARBCHECK_API __attribute__((visibility("default")))
#else
#define ARBCHECK_API
#endif

/* The kinds of reply. */
enum {
    ARBCHECK_GRANT = 1,   /* the process now holds the resource */
    ARBCHECK_DENY = 2,    /* its request has ended without a grant */
    ARBCHECK_RESCIND = 3, /* it is asked to free the resource, and holds it until it does */
    ARBCHECK_REVOKE = 4   /* its hold has ended, without a free */
};

/* What an input returns. Any other value is your own error code, which a spec can expect. */
enum {
    ARBCHECK_OK = 0,     /* the input was taken, even if it is denied or has no effect */
    ARBCHECK_REFUSED = 1 /* the input was not taken: nothing was emitted and nothing changed */
};

/* What a probe returns when there is no such process. */
enum { ARBCHECK_NOBODY = -1 };

typedef struct {
    uint32_t processes;
    uint32_t resources;
    const uint32_t *priorities; /* one for each process; the larger outranks the smaller */
} arbcheck_topology;

/* Takes the replies to one call, in order: sink->emit(sink, ARBCHECK_GRANT, process, resource).
 * A sink is valid only until the call that received it returns. */
typedef struct arbcheck_sink {
    void (*emit)(struct arbcheck_sink *self, uint32_t kind, int32_t process, int32_t resource);
} arbcheck_sink;

/* ---- Required ---- */

/* Returns ARBCHECK_ABI_VERSION. */
ARBCHECK_API uint32_t arbcheck_abi_version(void);

/* Returns a new arbiter with every resource free, or NULL to decline this topology, as for
 * a size or a priority that the library is not meant to take.
 * The topology is valid during this call only: copy the priorities. */
ARBCHECK_API void *arbcheck_create(const arbcheck_topology *topology);

/* Ends an arbiter. A library whose global state cannot be reset may do nothing here:
 * arbcheck notices, and gives each run a process of its own. */
ARBCHECK_API void arbcheck_destroy(void *arbiter);

/* One input each. Where the spec defines invalid numbers, they are sent too; ARBCHECK_OK and
 * ARBCHECK_REFUSED are then both right, as long as nothing is emitted and nothing changes. */
ARBCHECK_API int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink);
ARBCHECK_API int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink);

/* ---- Optional ---- */

/* The only topology that the library supports. */
ARBCHECK_API const arbcheck_topology *arbcheck_fixed_topology(void);

/* Probes, compared with the spec after each input: the holder of the resource, and the waiting
 * process that is next in line. ARBCHECK_NOBODY if there is none. */
ARBCHECK_API int32_t arbcheck_owner(void *arbiter, int32_t resource);
ARBCHECK_API int32_t arbcheck_waiting(void *arbiter, int32_t resource);

/* One unit of time passes, for every resource. Needed by specs with `tick` rules. */
ARBCHECK_API int32_t arbcheck_tick(void *arbiter, arbcheck_sink *sink);

/* Marks a deferred arbiter, whose replies may come from later polls. Returns 1 if it did work,
 * and 0 when nothing more will happen without an input. While it has work pending, the arbiter
 * may refuse an input. */
ARBCHECK_API int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink);

#ifdef __cplusplus
}
#endif
#endif
