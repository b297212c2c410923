/*
 * PORT TEXT BODY_SIZE [PROCESSES]: sends a request in one write, with its memory map hidden. Given
 * PROCESSES, each of that many children makes the write instead, and the bytes go nowhere.
 */
#include "dial.h"

#include <openssl/ssl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    int body = atoi(argv[3]), status = 0;
    char *request = calloc(1, body + strlen(argv[2]) + 100);
    int size = body + sprintf(request, "POST /%s HTTP/1.1\r\nContent-Length: %d\r\n\r\n", argv[2], body);

    prctl(PR_SET_DUMPABLE, 0);
    SSL *connection = SSL_new(SSL_CTX_new(TLS_client_method()));
    SSL_set_fd(connection, dial(argv[1]));
    SSL_set_tlsext_host_name(connection, "localhost");
    if (SSL_connect(connection) != 1)
        return 1;
    if (argc > 4) {
        SSL_set0_wbio(connection, BIO_new(BIO_s_null()));
        for (int left = atoi(argv[4]); left && status == 0; left--) {
            if (fork() == 0)
                _exit(SSL_write(connection, request, size) != size);
            wait(&status);
        }
        return status != 0;
    }
    if (SSL_write(connection, request, size) != size)
        return 1;
    for (char reply[4096]; SSL_read(connection, reply, sizeof reply) > 0;)
        ;
    return 0;
}
