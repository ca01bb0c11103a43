/* Index arbiters that post each input to a mailbox, and handle one for each poll. */
#ifdef MAILBOX_COUNTS_IN_A_BYTE
#define MAILBOX_SIZE 4096
#endif

#include "index.h"
#include "mailbox.h"

typedef struct {
    Table *table;
    Mailbox mailbox;
    bool busy;
    unsigned idle_polls;
} Arbiter;

uint32_t arbcheck_abi_version(void) { return ARBCHECK_ABI_VERSION; }

void *arbcheck_create(const arbcheck_topology *topology) {
    Arbiter *a = zeroed(1, sizeof *a);
    a->table = table_new(topology);
    return a;
}

void arbcheck_destroy(void *arbiter) {
    Arbiter *a = arbiter;
    table_delete(a->table);
    free(a);
}

static int32_t post(Arbiter *a, Letter letter) {
    if (!table_has(a->table, letter.process, letter.resource)) return ARBCHECK_OK;
#ifdef MAILBOX_REFUSES_IDLE
    /* A retry succeeds, so only the refusal itself is wrong. */
    if (a->busy && a->mailbox.count == 0) {
        a->busy = false;
        return ARBCHECK_REFUSED;
    }
#endif
#ifdef MAILBOX_DROPS
    mailbox_put(&a->mailbox, letter);
    return ARBCHECK_OK;
#else
    return mailbox_put(&a->mailbox, letter) ? ARBCHECK_OK : ARBCHECK_REFUSED;
#endif
}

int32_t arbcheck_request(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)sink;
    return post(arbiter, (Letter){true, process, resource});
}

int32_t arbcheck_free(void *arbiter, int32_t process, int32_t resource, arbcheck_sink *sink) {
    (void)sink;
    return post(arbiter, (Letter){false, process, resource});
}

int32_t arbcheck_poll(void *arbiter, arbcheck_sink *sink) {
    Arbiter *a = arbiter;
    Letter letter;
#if defined(MAILBOX_COUNTS_IN_A_BYTE)
    if ((uint8_t)a->mailbox.count == 0) return 0;
#elif defined(MAILBOX_FALLS_ASLEEP)
    if (a->idle_polls >= 200) return 0;
#endif
    a->idle_polls = a->mailbox.count ? 0 : a->idle_polls + 1;
    if (!mailbox_take(&a->mailbox, &letter)) return 0;
    (letter.is_request ? table_request : table_free)(a->table, letter.process, letter.resource, sink);
#ifdef MAILBOX_REFUSES_IDLE
    /* Takes a waiting process for pending work, though no poll can help it. */
    a->busy = a->table->word[letter.resource] & WANTED;
#endif
    return 1;
}
