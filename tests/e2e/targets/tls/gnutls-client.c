/* PORT TEXT: queues a request in pieces, which GnuTLS then sends through the same function. */
#include "dial.h"

#include <gnutls/gnutls.h>

int main(int argc, char **argv)
{
    gnutls_session_t session;
    gnutls_certificate_credentials_t credentials;
    gnutls_certificate_allocate_credentials(&credentials);
    gnutls_init(&session, GNUTLS_CLIENT);
    gnutls_set_default_priority(session);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
    gnutls_server_name_set(session, GNUTLS_NAME_DNS, "localhost", strlen("localhost"));
    int fd = dial(argv[1]);
    gnutls_transport_set_int(session, fd);
    if (gnutls_handshake(session) < 0)
        return 1;
    const char *pieces[] = {"GET /", argv[2], " HTTP/1.1\r\n\r\n"};
    gnutls_record_cork(session);
    for (int i = 0; i < 3; i++)
        gnutls_record_send(session, pieces[i], strlen(pieces[i]));
    gnutls_record_uncork(session, GNUTLS_RECORD_WAIT);
    char reply[4096];
    for (ssize_t got = 1; got > 0 || got == GNUTLS_E_AGAIN;)
        got = gnutls_record_recv(session, reply, sizeof reply);
    return 0;
}
