/*
 * The other end of a sandbox's network: DNS, HTTP, HTTPS and WebSocket for every host name, or with
 * no sandbox an HTTP proxy. It forwards nothing. It has no thread: whoever waits for the target
 * serves it. Every function takes NULL, the listener of a sandbox that has no network.
 */
#ifndef NYX_OBSERVE_NETWORK_LISTENER_H
#define NYX_OBSERVE_NETWORK_LISTENER_H

#include "model/network.h"
#include "observe/network/arrival.h"
#include "sandbox/sandbox.h"

typedef struct listener listener;

/* `box` and `settings` are borrowed until listener_close. */
bool listener_open(listener **out, sandbox *box, const network_settings *settings, error *err);
void listener_close(listener *l);

/* Adds the variables that lead a client here, but none that `env` has. They live in `a`. */
void listener_environment(string_list *env, const listener *l, arena *a);

/* Sentences for the report, owned by `l`. */
string_list listener_limitations(const listener *l);

/* Call listener_serve when this polls readable, or after listener_patience_ms at the latest. */
int listener_fd(const listener *l);
int listener_patience_ms(const listener *l);
void listener_serve(listener *l);

/* Marks all that has been sent so far as stale. */
void listener_clear(listener *l);

/* All that has been sent since the last call. The caller frees its arena. */
arrival_log listener_take(listener *l);

/* Whether ADDRESS:PORT, as a system call gave it, is one that the listener answers for. */
bool listener_has_address(const listener *l, span address);

#endif
