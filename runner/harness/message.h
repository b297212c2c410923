/* The framing of messages to and from a worker (lang-shims/PROTOCOL.md). */
#ifndef NYX_HARNESS_MESSAGE_H
#define NYX_HARNESS_MESSAGE_H

#include "base/json.h"
#include "harness/process.h"

/* Descriptors are non-blocking. A pipe that closes, or carries no valid message, is WAIT_ENDED. */
wait_result message_send(process *p, int fd, span header, span body, int64_t deadline, arena *a);
wait_result message_receive(const json **header, span *body, process *p, int fd, int64_t deadline,
                            arena *a);

/* The same for a message that no other may follow, which one read then takes whole as a rule. */
wait_result message_receive_only(const json **header, span *body, process *p, int fd,
                                 int64_t deadline, arena *a);

bool message_is(const json *header, const char *type);

#endif
