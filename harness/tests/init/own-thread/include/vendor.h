typedef struct vendor_server vendor_server;
typedef void vendor_callback(int client);

vendor_server *vendor_start(unsigned clients, vendor_callback *granted);
void vendor_stop(vendor_server *server);
void vendor_acquire(vendor_server *server, int client);
void vendor_release(vendor_server *server, int client);
void vendor_flush(vendor_server *server);
