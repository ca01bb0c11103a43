/* A server thread behind a pipe. The first in line holds the resource. */
#include "vendor.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct message {
    enum { ACQUIRE, RELEASE, FLUSH } kind;
    int client;
};

struct vendor_server {
    pthread_t thread;
    int inbox[2], flushed[2];
    vendor_callback *granted;
    int length, line[];
};

static void leave(vendor_server *server, int client) {
    int place = 0;
    while (server->line[place] != client) place++;
    server->length--;
    memmove(&server->line[place], &server->line[place + 1], (server->length - place) * sizeof(int));
#ifdef FAULTY
    place = 0;
#endif
    if (place == 0 && server->length) server->granted(server->line[0]);
}

static void *serve(void *argument) {
    vendor_server *server = argument;
    struct message message;
    while (read(server->inbox[0], &message, sizeof message) == sizeof message) {
        if (message.kind == ACQUIRE) {
            server->line[server->length++] = message.client;
            if (server->length == 1) server->granted(message.client);
        } else if (message.kind == RELEASE) {
            leave(server, message.client);
        } else if (write(server->flushed[1], "", 1) != 1) {
            abort();
        }
    }
    return NULL;
}

static void post(vendor_server *server, struct message message) {
    if (write(server->inbox[1], &message, sizeof message) != sizeof message) abort();
}

vendor_server *vendor_start(unsigned clients, vendor_callback *granted) {
    vendor_server *server = calloc(1, sizeof *server + clients * sizeof(int));
    if (!server || pipe(server->inbox) || pipe(server->flushed)) abort();
    server->granted = granted;
    if (pthread_create(&server->thread, NULL, serve, server)) abort();
    return server;
}

void vendor_stop(vendor_server *server) {
    close(server->inbox[1]);
    pthread_join(server->thread, NULL);
    close(server->inbox[0]);
    close(server->flushed[0]);
    close(server->flushed[1]);
    free(server);
}

void vendor_acquire(vendor_server *server, int client) { post(server, (struct message){ACQUIRE, client}); }

void vendor_release(vendor_server *server, int client) { post(server, (struct message){RELEASE, client}); }

void vendor_flush(vendor_server *server) {
    char answer;
    post(server, (struct message){FLUSH, 0});
    if (read(server->flushed[0], &answer, 1) != 1) abort();
}
