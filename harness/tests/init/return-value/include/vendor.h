/* A bank of hardware-style locks, which do not know their holders. */
enum { VENDOR_BUSY = -16, VENDOR_INVALID = -22 };

typedef struct vendor_bank vendor_bank;

vendor_bank *vendor_open(unsigned locks);
void vendor_close(vendor_bank *bank);
int vendor_trylock(vendor_bank *bank, unsigned lock);
int vendor_unlock(vendor_bank *bank, unsigned lock);
