/* A bounded queue of inputs, for deferred arbiters. A zeroed one is empty. */
#ifndef MAILBOX_H
#define MAILBOX_H
#include <stdbool.h>
#include <stdint.h>

#ifndef MAILBOX_SIZE
#define MAILBOX_SIZE 8
#endif

typedef struct {
    bool is_request;
    int32_t process, resource;
} Letter;

typedef struct {
    Letter letter[MAILBOX_SIZE];
    unsigned first, count;
} Mailbox;

static inline bool mailbox_put(Mailbox *box, Letter letter) {
    if (box->count == MAILBOX_SIZE) return false;
    box->letter[(box->first + box->count++) % MAILBOX_SIZE] = letter;
    return true;
}

static inline bool mailbox_take(Mailbox *box, Letter *letter) {
    if (box->count == 0) return false;
    *letter = box->letter[box->first];
    box->first = (box->first + 1) % MAILBOX_SIZE;
    box->count--;
    return true;
}

#endif
