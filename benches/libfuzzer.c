/* The libFuzzer target that one would write for an index arbiter: three bytes a step, and the
 * protocol's table as the model. On exit it prints its steps and seconds as JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "arbcheck.h"

enum { PROCESSES = 10, RESOURCES = 10 };
static const uint32_t priorities[PROCESSES] = {1, 1, 2, 1, 1, 1, 1, 1, 1, 2};

enum { FREED, BUSY_I, WAIT_J, BUSY_J, CANCEL_J, STATES };
enum { I, J, K, ROLES };
enum { REQUEST, FREE };

typedef struct {
    uint8_t next, reply, receiver; /* a reply of 0 is silence */
} Cell;

static const Cell preempt = {WAIT_J, ARBCHECK_RESCIND, I};
static const Cell table[STATES][ROLES][2] = {
    [FREED] = {[I] = {{BUSY_I, ARBCHECK_GRANT, I}, {FREED}}},
    [BUSY_I] = {[I] = {{BUSY_I}, {FREED}}, [J] = {{BUSY_I, ARBCHECK_DENY, J}, {BUSY_I}}},
    [WAIT_J] = {[I] = {{WAIT_J}, {BUSY_J, ARBCHECK_GRANT, J}},
                [J] = {{WAIT_J}, {CANCEL_J}},
                [K] = {{WAIT_J, ARBCHECK_DENY, K}, {WAIT_J}}},
    [BUSY_J] = {[I] = {{BUSY_J, ARBCHECK_DENY, I}, {BUSY_J}},
                [J] = {{BUSY_J}, {FREED}},
                [K] = {{BUSY_J, ARBCHECK_DENY, K}, {BUSY_J}}},
    [CANCEL_J] = {[I] = {{CANCEL_J}, {FREED}},
                  [J] = {{WAIT_J}, {CANCEL_J}},
                  [K] = {{CANCEL_J, ARBCHECK_DENY, K}, {CANCEL_J}}},
};

typedef struct {
    uint8_t state, role[ROLES];
} Model;

typedef struct {
    arbcheck_sink sink;
    uint32_t count, kind;
    int32_t process, resource;
} Replies;

static uint64_t steps;
static struct timespec start;

static void record(arbcheck_sink *sink, uint32_t kind, int32_t process, int32_t resource) {
    Replies *replies = (Replies *)sink;
    *replies = (Replies){*sink, replies->count + 1, kind, process, resource};
}

static Cell step(Model *model, int input, uint8_t process) {
    int role = model->state == FREED || process == model->role[I]    ? I
               : model->state == BUSY_I || process == model->role[J] ? J
                                                                     : K;
    model->role[role] = process;
    Cell cell = table[model->state][role][input];
    if (model->state == BUSY_I && input == REQUEST && priorities[process] > priorities[model->role[I]])
        cell = preempt;
    model->state = cell.next;
    return cell;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *arbiter = arbcheck_create(&(arbcheck_topology){PROCESSES, RESOURCES, priorities});
    if (!arbiter) abort();
    Model models[RESOURCES] = {0};
    steps += size / 3;
    for (; size >= 3; data += 3, size -= 3) {
        int input = data[0] & 1, process = data[1] % PROCESSES, resource = data[2] % RESOURCES;
        Cell cell = step(&models[resource], input, process);
        Replies seen = {.sink = {record}};
        int32_t status = (input == FREE ? arbcheck_free : arbcheck_request)(arbiter, process, resource, &seen.sink);
        if (status != ARBCHECK_OK || seen.count != (cell.reply != 0)) abort();
        if (cell.reply && (seen.kind != cell.reply || seen.resource != resource ||
                           seen.process != models[resource].role[cell.receiver]))
            abort();
    }
    arbcheck_destroy(arbiter);
    return 0;
}

static void report(void) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    double seconds = (end.tv_sec - start.tv_sec) + (end.tv_nsec - start.tv_nsec) / 1e9;
    printf("{\"steps\": %llu, \"seconds\": %f}\n", (unsigned long long)steps, seconds);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    clock_gettime(CLOCK_MONOTONIC, &start);
    return atexit(report);
}
