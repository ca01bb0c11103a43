/* The index protocol at a fixed size. The getters describe the last call on a resource. */
enum { VENDOR_PROCESSES = 4, VENDOR_RESOURCES = 3, VENDOR_NOBODY = 0xFF };

typedef struct {
    struct vendor_slot {
        int owner, challenger, waits; /* a challenger that withdrew is remembered */
        int granted, denied, rescinded;
    } slots[VENDOR_RESOURCES];
} vendor_arbiter;

void vendor_init(vendor_arbiter *arbiter);
void vendor_request(vendor_arbiter *arbiter, int process, int resource);
void vendor_free(vendor_arbiter *arbiter, int process, int resource);
int vendor_granted(const vendor_arbiter *arbiter, int resource);
int vendor_denied(const vendor_arbiter *arbiter, int resource);
int vendor_rescinded(const vendor_arbiter *arbiter, int resource);
int vendor_owner(const vendor_arbiter *arbiter, int resource);
