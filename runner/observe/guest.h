/* One connection to the listener. Nothing here blocks. */
#ifndef NYX_OBSERVE_GUEST_H
#define NYX_OBSERVE_GUEST_H

#include "model/network.h"
#include "observe/arrival.h"

typedef struct guest guest;

/*
 * Takes `fd`. An empty `host` means a client of the proxy, which says where it wants to go.
 * `settings` and `log` are borrowed.
 */
guest *guest_new(int fd, span host, uint16_t port, const network_settings *settings,
                 arrival_log *log);

/* Logs what is not logged yet, closes the connection and frees `g`. */
void guest_end(guest *g);

/* Reads and writes what it can. Gives the epoll events to wait for, or 0 if it is to be ended. */
uint32_t guest_serve(guest *g);

/* Logs what is not logged yet, such as half a request. */
void guest_report(guest *g);

/* Whether it has said nothing, and may be waiting for a server that speaks first. */
bool guest_is_silent(const guest *g);

/* The bytes that it holds. */
size_t guest_weight(const guest *g);

#endif
