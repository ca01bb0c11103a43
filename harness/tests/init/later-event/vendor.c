#include "vendor.h"
#include <string.h>

enum { TASKS = 4 };

static struct task {
    void (*run)(uint8_t client);
    uint8_t client;
} tasks[TASKS];
static unsigned posted, finished;

/* The first in line holds the resource. */
static uint8_t line[VENDOR_CLIENTS], length;

static void join(uint8_t client) {
    line[length++] = client;
    if (length == 1) vendor_granted(client);
}

static void leave(uint8_t client) {
    uint8_t *place = memchr(line, client, length);
    if (!place) return;
    length--;
    memmove(place, place + 1, line + length - place);
#ifndef FAULTY
    if (place == line && length) vendor_granted(line[0]);
#endif
}

static bool post(struct task task) {
    if (posted - finished == TASKS) return false;
    tasks[posted++ % TASKS] = task;
    return true;
}

void vendor_init(void) { posted = finished = length = 0; }

bool vendor_request(uint8_t client) { return post((struct task){join, client}); }

bool vendor_release(uint8_t client) { return post((struct task){leave, client}); }

bool vendor_run_task(void) {
    if (finished == posted) return false;
    struct task task = tasks[finished++ % TASKS];
    task.run(task.client);
    return true;
}
