/* The allow-list. Nothing that may hold a key, a password or a token belongs here. */
#include "sandbox/system.h"

#include <glob.h>
#include <string.h>

const char *const system_dirs[] = {
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", NULL,
};

const char *const system_devices[] = {
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", NULL,
};

static const char *const settings[] = {
    "/etc/{alternatives,ld.so.conf,ld.so.conf.d,ld-musl-*.path}",
    "/etc/{os-release,debian_version,lsb-release,localtime,timezone,locale.alias}",
    "/etc/{protocols,services,mime.types,magic,fonts,terminfo,ImageMagick-*}",
    "/etc/{apache2,httpd,httpd/conf}/mime.types",
    "/etc/ssl/{certs,cert.pem,openssl.cnf}",
    "/etc/pki/{ca-trust,tls/certs,tls/cert.pem,tls/openssl.cnf}",
    "/etc/{ca-certificates,crypto-policies}",
    "/etc/{python3*,php,php.d,php.ini,perl,java,java-*}",
    "/var/lib/gems",
    "/sys/devices/system/cpu",
};

void system_settings(string_list *out, const char *root, arena *a)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        glob_t found = {0};
        if (glob(arena_printf(a, "%s%s", root, settings[i]), GLOB_BRACE, NULL, &found) == 0)
            for (size_t k = 0; k < found.gl_pathc; k++)
                VEC_PUSH(a, out, arena_string(a, span_of(found.gl_pathv[k] + strlen(root))));
        globfree(&found);
    }
}
