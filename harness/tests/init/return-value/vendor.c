#include "vendor.h"
#include <stdbool.h>
#include <stdlib.h>

enum { LOCKS = 64 };

struct vendor_bank {
    bool taken[LOCKS];
};

vendor_bank *vendor_open(unsigned locks) { return locks > LOCKS ? NULL : calloc(1, sizeof(vendor_bank)); }

void vendor_close(vendor_bank *bank) { free(bank); }

int vendor_trylock(vendor_bank *bank, unsigned lock) {
    if (lock >= LOCKS) return VENDOR_INVALID;
    if (bank->taken[lock]) return VENDOR_BUSY;
    bank->taken[lock] = true;
    return 0;
}

int vendor_unlock(vendor_bank *bank, unsigned lock) {
    if (lock >= LOCKS) return VENDOR_INVALID;
#ifdef FAULTY
    lock = 0;
#endif
    bank->taken[lock] = false;
    return 0;
}
