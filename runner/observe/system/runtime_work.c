#include "observe/system/runtime_work.h"

#include "base/path.h"

/* A star stands for any ending. */
static const char VARIABLES[] =
    "LD_* GLIBC_* GCONV_PATH LOCPATH NLSPATH LANG LANGUAGE LC_* CHARSET OUTPUT_CHARSET TZ TZDIR "
    "ZONEINFO HOSTALIASES MALLOC_* TERM TERMCAP TERMINFO* INPUTRC PATH HOME PWD OLDPWD ENV "
    "BASH_ENV "
    "CDPATH SSL_CERT_* OPENSSL_* ASAN_* LSAN_* MSAN_* TSAN_* UBSAN_* GCOV_* LLVM_PROFILE_FILE "
    "GOROOT GOCOVERDIR PYTHON* NODE_* RUBY* GEM_* BUNDLE_* PERL* PHPRC PHP_INI_SCAN_DIR CLASSPATH "
    "JAVA_* _JAVA_* JDK_*";

/* Where searches start. */
static const char ROOTS[] =
    "/lib/ /lib32/ /lib64/ /usr/lib32/ /usr/lib64/ /usr/lib/tls/ /usr/lib/x86_64/ "
    "/usr/lib/haswell/ "
    "/usr/lib/avx512_1/ /usr/lib/aarch64/ /usr/lib/atomics/ /usr/lib/locale/ /usr/lib/gconv/ "
    "/usr/lib/jvm/ "
    "/usr/lib/python /usr/lib/ruby/ /usr/lib/php/ /usr/lib/ssl/ /usr/local/lib/python "
    "/usr/share/locale /usr/share/i18n/ /usr/share/perl unix:/var/run/nscd/ unix:/run/systemd/";

/* Folders that only a search goes through, wherever they lie. */
static const char FOLDERS[] = "-linux-gnu/ /glibc-hwcaps/ /zoneinfo/ terminfo/ /node_modules/ "
                              "/.node_modules/ /.node_libraries/ /lib/node/ /__pycache__/";

static const char SYSTEM[] = "/usr /bin /sbin /lib /lib32 /lib64 /nix /etc /proc /sys /dev";

static bool is_name(span text, span pattern)
{
    return span_ends(pattern, SPAN("*"))
               ? span_starts(text, span_slice(pattern, 0, pattern.len - 1))
               : span_eq(text, pattern);
}

static bool any(const char *words, bool (*matches)(span text, span word), span text)
{
    for (span rest = span_of(words); rest.len;)
        if (matches(text, span_cut(&rest, ' ')))
            return true;
    return false;
}

bool runtime_work_variable(span name)
{
    return any(VARIABLES, is_name, name);
}

bool runtime_work_search(span head)
{
    /* The loader tries a plain name directly in /usr/lib as well. */
    return any(ROOTS, span_starts, head) || any(FOLDERS, span_has, head) ||
           (span_starts(head, SPAN("/usr/lib/")) && !span_has(span_from(head, 9), SPAN("/")));
}

bool runtime_work_system(span path)
{
    return any(SYSTEM, path_within, path);
}
