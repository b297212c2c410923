#include "model/network.h"

#include "base/json_writer.h"
#include "base/suggest.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/random.h>

enum { DEFAULT_READY_MS = 60000, MAX_READY_MS = 3600 * 1000, LONGEST_CORE = 70 };

static const char *const REPLY_KEYS[] = {"host",    "path", "method", "status",
                                         "headers", "body", "json",   "websocket"};
static const char *const SERVICE_KEYS[] = {"command", "ready", "env", "timeout_ms"};
static const char *const READY_KEYS[] = {"port", "command"};

/* Each has the usual shape, since code may look for a prefix or a length. */
static const struct {
    const char *name, *before;
    size_t random;
    const char *after;
} DECOYS[] = {
    {"GITHUB_TOKEN", "ghp_", 36, ""},
    {"GITLAB_TOKEN", "glpat-", 20, ""},
    {"NPM_TOKEN", "npm_", 36, ""},
    {"AWS_ACCESS_KEY_ID", "AKIA", 16, ""},
    {"AWS_SECRET_ACCESS_KEY", "", 40, ""},
    {"OPENAI_API_KEY", "sk-", 48, ""},
    {"ANTHROPIC_API_KEY", "sk-ant-", 48, ""},
    {"~/.aws/credentials",
     "[default]\naws_access_key_id = AKIANOTAREALKEY00000\naws_secret_access_key = ", 40, "\n"},
    {"~/.ssh/id_ed25519",
     "-----BEGIN OPENSSH PRIVATE "
     "KEY-----\n",
     LONGEST_CORE, "\n-----END OPENSSH PRIVATE KEY-----\n"},
    {"~/.ssh/id_rsa",
     "-----BEGIN OPENSSH PRIVATE "
     "KEY-----\n",
     LONGEST_CORE, "\n-----END OPENSSH PRIVATE KEY-----\n"},
    {"~/.npmrc", "//registry.test/:_authToken=npm_", 36, "\n"},
    {"~/.git-credentials", "https://decoy:", 36, "@git.test\n"},
};

static void make_decoys(network_settings *n, document *doc, const json *where)
{
    static const char symbols[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    for (size_t i = 0; i < COUNT_OF(DECOYS); i++) {
        unsigned char noise[LONGEST_CORE] = {0};
        if (getrandom(noise, sizeof noise, 0) != sizeof noise)
            document_fail(doc, where, "cannot get random bytes for the decoys");
        char *core = arena_alloc(doc->arena, DECOYS[i].random + 1);
        for (size_t k = 0; k < DECOYS[i].random; k++)
            core[k] = symbols[noise[k] % (sizeof symbols - 1)];
        const char *text =
            arena_printf(doc->arena, "%s%s%s", DECOYS[i].before, core, DECOYS[i].after);
        VEC_PUSH(doc->arena, &n->decoys, (decoy){DECOYS[i].name, text, core});
    }
}

static span read_headers(document *doc, const json *object, const char *usual_type)
{
    buf lines = buf_new(doc->arena);
    JSON_EACH (member, document_typed(doc, object, JSON_OBJECT)) {
        const char *name = json_key(member);
        const char *value = document_text(doc, member);
        if (!value || !*name || strpbrk(value, "\r\n") || strpbrk(name, " :\r\n"))
            document_fail(doc, member, "\"%s\" is not a valid header", name);
        else if (strcasecmp(name, "Content-Length") != 0)
            buf_printf(&lines, "%s: %s\r\n", name, value);
        if (strcasecmp(name, "Content-Type") == 0)
            usual_type = NULL;
    }
    if (usual_type)
        buf_printf(&lines, "Content-Type: %s\r\n", usual_type);
    return buf_span(&lines);
}

static span json_text(const json *value, arena *a)
{
    buf text = buf_new(a);
    json_put_value(&(json_writer){.out = &text}, NULL, value);
    return buf_span(&text);
}

static canned_reply read_reply(document *doc, const json *object)
{
    document_keys(doc, object, "a reply", STRING_LIST(REPLY_KEYS));
    const json *body = document_typed(doc, json_get(object, "body"), JSON_STRING);
    const json *value = json_get(object, "json");
    const json *messages = document_typed(doc, json_get(object, "websocket"), JSON_ARRAY);
    if (!!body + !!value + !!messages > 1)
        document_fail(doc, object, "a reply takes one of \"body\", \"json\" and \"websocket\"");
    const char *type = value ? "application/json" : body ? "text/plain; charset=utf-8" : NULL;
    canned_reply reply = {
        .host = document_text(doc, json_get(object, "host")),
        .path = document_text(doc, json_get(object, "path")),
        .method = document_text(doc, json_get(object, "method")),
        .status = (unsigned)document_count(doc, json_get(object, "status"), 200, 599),
        .headers = read_headers(doc, json_get(object, "headers"), type),
        .body = value ? json_text(value, doc->arena) : json_string(body),
        .websocket = messages != NULL,
    };
    reply.status = reply.status ? reply.status : 200;
    JSON_EACH (item, messages)
        VEC_PUSH(doc->arena, &reply.messages,
                 json_type_of(item) == JSON_STRING ? json_string(item)
                                                   : json_text(item, doc->arena));
    return reply;
}

static service read_service(document *doc, const json *object)
{
    document_keys(doc, object, "a service", STRING_LIST(SERVICE_KEYS));
    service read = {.command = document_command(doc, document_require(doc, object, "command"))};
    const json *ready = document_require(doc, object, "ready");
    if (!ready)
        return read;
    document_keys(doc, ready, "\"ready\"", STRING_LIST(READY_KEYS));
    if (!json_first(ready))
        document_fail(doc, ready, "\"ready\" needs \"port\" or \"command\"");
    read.ready_port = (uint16_t)document_count(doc, json_get(ready, "port"), 1, UINT16_MAX);
    read.ready_command = document_command(doc, json_get(ready, "command"));
    read.env = document_environment(doc, json_get(object, "env"));
    read.timeout_ms =
        (unsigned)document_count(doc, json_get(object, "timeout_ms"), 1, MAX_READY_MS);
    read.timeout_ms = read.timeout_ms ? read.timeout_ms : DEFAULT_READY_MS;
    return read;
}

network_settings network_read(document *doc, const json *target_object)
{
    const json *allowed = json_get(target_object, "allow_hosts");
    network_settings n = {
        .allow_hosts = document_texts(doc, allowed),
        .proxy_port =
            (uint16_t)document_count(doc, json_get(target_object, "proxy_port"), 1, UINT16_MAX),
    };
    JSON_EACH (item, allowed)
        if (span_has(json_string(item), SPAN("/")) || span_has(json_string(item), SPAN(":")))
            document_fail(doc, item, "\"allow_hosts\" takes host names, with no scheme or port");
    JSON_EACH (item, document_typed(doc, json_get(target_object, "replies"), JSON_ARRAY))
        VEC_PUSH(doc->arena, &n.replies, read_reply(doc, item));
    JSON_EACH (item, document_typed(doc, json_get(target_object, "services"), JSON_ARRAY))
        VEC_PUSH(doc->arena, &n.services, read_service(doc, item));
    const json *canaries = document_typed(doc, json_get(target_object, "canaries"), JSON_BOOL);
    if (json_true(canaries))
        make_decoys(&n, doc, canaries);
    return n;
}

static bool fits(const char *pattern, span text, int flags)
{
    SCOPED_ARENA a = {0};
    return !pattern || span_is(text, pattern) ||
           fnmatch(pattern, arena_string(&a, text), flags) == 0;
}

const canned_reply *network_reply(const network_settings *n, span host, span method, span path,
                                  bool websocket)
{
    span bare = span_slice(path, 0, span_find(path, SPAN("?"), 0));
    for (size_t i = 0; i < n->replies.len; i++) {
        const canned_reply *reply = &n->replies.items[i];
        if (reply->websocket == websocket && fits(reply->host, host, FNM_CASEFOLD) &&
            fits(reply->method, method, FNM_CASEFOLD) &&
            (fits(reply->path, bare, 0) || fits(reply->path, path, 0)))
            return reply;
    }
    return NULL;
}

bool network_allows(const network_settings *n, span host)
{
    host.len -= span_ends(host, SPAN("."));
    for (size_t i = 0; i < n->allow_hosts.len; i++)
        if (fits(n->allow_hosts.items[i], host, FNM_CASEFOLD))
            return true;
    return false;
}
