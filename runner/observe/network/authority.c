#include "observe/network/authority.h"

#include "base/buf.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/library.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* clang-format off */
#define EACH_FUNCTION(X)                                                                           \
    X(ASN1_INTEGER_set) X(ERR_clear_error) X(EVP_Digest) X(EVP_PKEY_Q_keygen) X(EVP_sha1)          \
    X(EVP_sha256) X(i2d_X509) X(SSL_CTX_ctrl) X(SSL_CTX_new) X(SSL_CTX_set_num_tickets)            \
    X(SSL_free) X(SSL_get_error) X(SSL_get_servername) X(SSL_is_init_finished) X(SSL_new)          \
    X(SSL_read) X(SSL_set_accept_state) X(SSL_set_cert_cb) X(SSL_set_fd) X(SSL_shutdown)           \
    X(SSL_use_certificate) X(SSL_use_PrivateKey) X(SSL_write) X(TLS_server_method)                 \
    X(X509_add_ext) X(X509_EXTENSION_free) X(X509_free) X(X509_get_serialNumber)                   \
    X(X509_get_subject_name) X(X509_getm_notAfter) X(X509_getm_notBefore) X(X509_gmtime_adj)       \
    X(X509_NAME_add_entry_by_txt) X(X509_new) X(X509_set_issuer_name) X(X509_set_pubkey)           \
    X(X509_set_version) X(X509_sign) X(X509V3_EXT_conf_nid) X(X509V3_set_ctx)
/* clang-format on */

#define POINTER(name) __typeof__ (&(name))(name);
static struct {
    EACH_FUNCTION(POINTER)
} lib;

enum { DAY = 24 * 3600, VALID_DAYS = 30, PEM_LINE = 64, SHA1_BYTES = 20 };

static struct {
    EVP_PKEY *key, *host_key;
    X509 *certificate;
    SSL_CTX *context;
    int pem, java;
    bool ready;
} own;

typedef struct {
    int nid;
    const char *value;
} extension;

static bool load(void)
{
#define SLOT(name) {#name, &lib.name},
    static const library_function wanted[] = {EACH_FUNCTION(SLOT)};
    return library_bind("libssl.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), wanted, COUNT_OF(wanted));
}

/* Signed by `issuer`, or by itself if that is NULL. The last extension has no value. */
static X509 *issue(const char *name, EVP_PKEY *key, X509 *issuer, const extension *extensions)
{
    static atomic_long serial = 1;
    X509 *made = lib.X509_new();
    issuer = issuer ? issuer : made;
    bool ok = made && lib.X509_set_version(made, X509_VERSION_3) &&
              lib.ASN1_INTEGER_set(lib.X509_get_serialNumber(made), serial++) &&
              lib.X509_gmtime_adj(lib.X509_getm_notBefore(made), -DAY) &&
              lib.X509_gmtime_adj(lib.X509_getm_notAfter(made), (long)VALID_DAYS * DAY) &&
              lib.X509_NAME_add_entry_by_txt(lib.X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                             (const unsigned char *)name, -1, -1, 0) &&
              lib.X509_set_issuer_name(made, lib.X509_get_subject_name(issuer)) &&
              lib.X509_set_pubkey(made, key);
    X509V3_CTX context = {0};
    lib.X509V3_set_ctx(&context, issuer, made, NULL, NULL, 0);
    for (const extension *each = extensions; ok && each->value; each++) {
        X509_EXTENSION *added = lib.X509V3_EXT_conf_nid(NULL, &context, each->nid, each->value);
        ok = added && lib.X509_add_ext(made, added, -1);
        lib.X509_EXTENSION_free(added);
    }
    if (ok && lib.X509_sign(made, own.key, lib.EVP_sha256()))
        return made;
    lib.X509_free(made);
    return NULL;
}

static span sha1(span data, arena *a)
{
    unsigned char *digest = arena_alloc(a, SHA1_BYTES);
    bool ok = lib.EVP_Digest(data.ptr, data.len, digest, NULL, lib.EVP_sha1(), NULL);
    return (span){(const char *)digest, ok ? SHA1_BYTES : 0};
}

static int sealed_file(span content)
{
    int fd = memfd_create("trusted", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (!fd_write_all(fd, content) ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        fd_close(&fd);
    return fd;
}

static span as_pem(span der, arena *a)
{
    buf out = buf_new(a);
    buf_text(&out, "-----BEGIN CERTIFICATE-----\n");
    for (span rest = base64_encode(a, der); rest.len; rest = span_from(rest, PEM_LINE))
        buf_printf(&out, "%.*s\n", SPAN_FMT(span_slice(rest, 0, PEM_LINE)));
    buf_text(&out, "-----END CERTIFICATE-----\n");
    return buf_span(&out);
}

/* The JKS format. Its digest starts with the usual password, in UTF-16, and a fixed phrase. */
static span as_java_store(span der, arena *a)
{
    const span secret = SPAN("\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite");
    buf out = buf_new(a);
    buf_add(&out, secret);
    buf_add(&out, SPAN("\xfe\xed\xfe\xed\0\0\0\2\0\0\0\1")); /* version 2, with one entry */
    buf_add(&out, SPAN("\0\0\0\2\0\3nyx\0\0\0\0\0\0\0\0"));  /* trusted; its alias and date */
    buf_add(&out, SPAN("\0\5X.509"));
    buf_add(&out, (span){(const char *)&(uint32_t){htonl((uint32_t)der.len)}, sizeof(uint32_t)});
    buf_add(&out, der);
    buf_add(&out, sha1(buf_span(&out), a));
    return span_from(buf_span(&out), secret.len);
}

static void found_authority(void)
{
    static const extension extensions[] = {{NID_basic_constraints, "critical,CA:TRUE"},
                                           {NID_key_usage, "critical,keyCertSign"},
                                           {NID_subject_key_identifier, "hash"},
                                           {0}};
    if (!load())
        return;
    own.key = lib.EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    own.host_key = lib.EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    own.context = lib.SSL_CTX_new(lib.TLS_server_method());
    if (own.key && own.host_key && own.context)
        own.certificate = issue("nyx-dyn throw-away authority", own.key, NULL, extensions);
    int size = own.certificate ? lib.i2d_X509(own.certificate, NULL) : 0;
    if (size <= 0)
        return;
    SCOPED_ARENA a = {0};
    unsigned char *bytes = arena_alloc(&a, (size_t)size);
    span der = {(const char *)bytes, (size_t)size};
    lib.i2d_X509(own.certificate, &bytes);
    own.pem = sealed_file(as_pem(der, &a));
    own.java = sealed_file(as_java_store(der, &a));
    /* A client that closes without reading a ticket would reset the connection. */
    lib.SSL_CTX_set_num_tickets(own.context, 0);
    lib.SSL_CTX_ctrl(own.context, SSL_CTRL_MODE,
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER, NULL);
    own.ready = own.pem >= 0 && own.java >= 0;
}

static bool is_ready(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, found_authority);
    return own.ready;
}

bool authority_stores(int *pem, int *java)
{
    bool ready = is_ready();
    *pem = own.pem;
    *java = own.java;
    return ready;
}

span authority_sha1(span data, arena *a)
{
    return is_ready() ? sha1(data, a) : (span){0};
}

static int present_certificate(SSL *end, void *usual_host)
{
    SCOPED_ARENA a = {0};
    const char *named = lib.SSL_get_servername(end, TLSEXT_NAMETYPE_host_name);
    const char *host = named ? named : usual_host;
    bool numeric = inet_pton(AF_INET, host, &(struct in_addr){0}) == 1;
    /* A comma would start another entry. */
    const char *alias =
        arena_printf(&a, "%s:%.*s", numeric ? "IP" : "DNS", (int)strcspn(host, ","), host);
    const extension extensions[] = {{NID_subject_alt_name, alias},
                                    {NID_ext_key_usage, "serverAuth"},
                                    {NID_authority_key_identifier, "keyid"},
                                    {0}};
    X509 *made = issue("nyx-dyn listener", own.host_key, own.certificate, extensions);
    bool ok =
        made && lib.SSL_use_certificate(end, made) && lib.SSL_use_PrivateKey(end, own.host_key);
    lib.X509_free(made);
    return ok;
}

secure_end *authority_accept(int fd, const char *host)
{
    SSL *end = is_ready() ? lib.SSL_new(own.context) : NULL;
    if (!end)
        return NULL;
    lib.SSL_set_fd(end, fd);
    lib.SSL_set_cert_cb(end, present_certificate, (void *)host);
    lib.SSL_set_accept_state(end);
    return end;
}

void authority_release(secure_end *end)
{
    if (!end)
        return;
    if (lib.SSL_is_init_finished(end))
        lib.SSL_shutdown(end);
    lib.SSL_free(end);
    lib.ERR_clear_error();
}

static ssize_t outcome(const secure_end *end, int result)
{
    if (result > 0)
        return result;
    int why = lib.SSL_get_error(end, result);
    lib.ERR_clear_error();
    errno = why == SSL_ERROR_WANT_READ || why == SSL_ERROR_WANT_WRITE ? EAGAIN : ECONNRESET;
    return -1;
}

ssize_t authority_read(secure_end *end, void *into, size_t size)
{
    return outcome(end, lib.SSL_read(end, into, (int)size));
}

ssize_t authority_write(secure_end *end, span data)
{
    return outcome(end, lib.SSL_write(end, data.ptr, (int)data.len));
}
