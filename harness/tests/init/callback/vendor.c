#include "vendor.h"
#include <stdlib.h>

enum { CLIENTS = 20, RESOURCES = 20 };

/* The first in line holds the resource. */
struct line {
    int length, clients[CLIENTS];
};

struct vendor_manager {
    vendor_callback *granted;
    void *context;
    struct line lines[RESOURCES];
};

vendor_manager *vendor_open(unsigned clients, unsigned resources, vendor_callback *granted, void *context) {
    if (clients > CLIENTS || resources > RESOURCES) return NULL;
    vendor_manager *manager = malloc(sizeof *manager);
    if (manager) *manager = (vendor_manager){.granted = granted, .context = context};
    return manager;
}

void vendor_close(vendor_manager *manager) { free(manager); }

int vendor_acquire(vendor_manager *manager, int client, int resource) {
    struct line *line = &manager->lines[resource];
    line->clients[line->length++] = client;
    if (line->length == 1) manager->granted(manager->context, client, resource);
    return 0;
}

int vendor_release(vendor_manager *manager, int client, int resource) {
    struct line *line = &manager->lines[resource];
    int held = line->clients[0] == client, kept = 0;
#ifdef FAULTY
    held = 1;
#endif
    for (int place = 0; place < line->length; place++)
        if (line->clients[place] != client) line->clients[kept++] = line->clients[place];
    line->length = kept;
    if (held && kept) manager->granted(manager->context, line->clients[0], resource);
    return 0;
}
