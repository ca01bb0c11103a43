#include "vendor.h"
#include <stddef.h>

enum { NONE = VENDOR_NOBODY };

static const int priority[VENDOR_PROCESSES] = {1, 1, 2, 2};
static const struct vendor_slot unused = {NONE, NONE, 0, NONE, NONE, NONE};

/* Clears the last replies, and returns the slot if both numbers are valid. */
static struct vendor_slot *begin(vendor_arbiter *arbiter, unsigned process, unsigned resource) {
    if (resource >= VENDOR_RESOURCES) return NULL;
    struct vendor_slot *slot = &arbiter->slots[resource];
    slot->granted = slot->denied = NONE;
#ifndef FAULTY
    slot->rescinded = NONE;
#endif
    return process < VENDOR_PROCESSES ? slot : NULL;
}

static const struct vendor_slot *view(const vendor_arbiter *arbiter, unsigned resource) {
    return resource < VENDOR_RESOURCES ? &arbiter->slots[resource] : &unused;
}

void vendor_init(vendor_arbiter *arbiter) {
    for (int resource = 0; resource < VENDOR_RESOURCES; resource++) arbiter->slots[resource] = unused;
}

void vendor_request(vendor_arbiter *arbiter, int process, int resource) {
    struct vendor_slot *slot = begin(arbiter, process, resource);
    if (!slot || process == slot->owner) return;
    if (slot->owner == NONE) {
        slot->granted = slot->owner = process;
    } else if (process == slot->challenger) {
        slot->waits = 1;
    } else if (slot->challenger == NONE && priority[process] > priority[slot->owner]) {
        slot->rescinded = slot->owner;
        slot->challenger = process;
        slot->waits = 1;
    } else {
        slot->denied = process;
    }
}

void vendor_free(vendor_arbiter *arbiter, int process, int resource) {
    struct vendor_slot *slot = begin(arbiter, process, resource);
    if (!slot) return;
    if (process == slot->owner) {
        slot->granted = slot->owner = slot->waits ? slot->challenger : NONE;
        slot->challenger = NONE;
        slot->waits = 0;
    } else if (process == slot->challenger) {
        slot->waits = 0;
    }
}

int vendor_granted(const vendor_arbiter *arbiter, int resource) { return view(arbiter, resource)->granted; }
int vendor_denied(const vendor_arbiter *arbiter, int resource) { return view(arbiter, resource)->denied; }
int vendor_rescinded(const vendor_arbiter *arbiter, int resource) { return view(arbiter, resource)->rescinded; }
int vendor_owner(const vendor_arbiter *arbiter, int resource) { return view(arbiter, resource)->owner; }
