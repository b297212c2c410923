/* One connection to the listener. Nothing here blocks. */
#ifndef NYX_OBSERVE_NETWORK_CONNECTION_H
#define NYX_OBSERVE_NETWORK_CONNECTION_H

#include "model/network.h"
#include "observe/network/arrival.h"

typedef struct listener_connection listener_connection;

/*
 * Takes `fd`. An empty `host` means a client of the proxy, which says where it wants to go.
 * `settings` and `log` are borrowed.
 */
listener_connection *connection_new(int fd, span host, uint16_t port,
                                    const network_settings *settings, arrival_log *log);

/* Logs what is not logged yet, closes the connection and frees `g`. */
void connection_end(listener_connection *g);

/* Reads and writes what it can. Gives the epoll events to wait for, or 0 if it is to be ended. */
uint32_t connection_serve(listener_connection *g);

/* Logs what is not logged yet, such as half a request. */
void connection_report(listener_connection *g);

/* Whether it has said nothing, and may be waiting for a server that speaks first. */
bool connection_is_silent(const listener_connection *g);

/* The bytes that it holds. */
size_t connection_weight(const listener_connection *g);

#endif
