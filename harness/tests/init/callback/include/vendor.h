/* A first-come, first-served manager that calls back with each grant. */
typedef struct vendor_manager vendor_manager;
typedef void vendor_callback(void *context, int client, int resource);

vendor_manager *vendor_open(unsigned clients, unsigned resources, vendor_callback *granted, void *context);
void vendor_close(vendor_manager *manager);
int vendor_acquire(vendor_manager *manager, int client, int resource);
int vendor_release(vendor_manager *manager, int client, int resource);
