/* A target's surroundings: canned replies, services and decoy secrets. See docs/network.md. */
#ifndef NYX_MODEL_NETWORK_H
#define NYX_MODEL_NETWORK_H

#include "model/document.h"

typedef struct {
    const char *host, *path, *method; /* patterns; NULL matches all */
    unsigned status;
    span headers; /* lines, each ended by CRLF */
    span body;
    bool websocket;
    span_list messages;
} canned_reply;

typedef struct {
    string_list command, env;
    uint16_t ready_port;       /* 0 if there is none */
    string_list ready_command; /* may be empty */
    unsigned timeout_ms;
} service;

typedef struct {
    const char *name; /* of a variable, or a path that starts with "~/" */
    const char *text; /* the variable's value, or the file's content */
    const char *core; /* the random part of `text`: letters and digits */
} decoy;

/* The loader's arena owns everything. */
typedef struct {
    VEC(canned_reply) replies;
    VEC(service) services;
    VEC(decoy) decoys; /* empty without "canaries" */
    string_list allow_hosts;
    uint16_t proxy_port; /* 0 means any */
} network_settings;

/* The decoys get fresh values. */
network_settings network_read(document *doc, const json *target_object);

/* The first reply that fits, or NULL. `path` has its query. */
const canned_reply *network_reply(const network_settings *n, span host, span method, span path,
                                  bool websocket);

bool network_allows(const network_settings *n, span host);

static inline bool decoy_is_file(const decoy *d)
{
    return d->name[0] == '~';
}

#endif
