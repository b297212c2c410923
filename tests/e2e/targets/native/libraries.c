#include "cases.h"

#include <curl/curl.h>
#include <mariadb/mysql.h>
#include <postgresql/libpq-fe.h>
#include <sqlite3.h>

static char text[1024];

static const char *pasted(const char *input)
{
    snprintf(text, sizeof text, "SELECT '%.200s'", input);
    return text;
}

static sqlite3 *lite(void)
{
    sqlite3 *db;
    sqlite3_open(":memory:", &db);
    return db;
}

CASE(lite_exec)
{
    return sqlite3_exec(lite(), pasted(input), NULL, NULL, NULL); // sink lite_exec
}

CASE(lite_prepare)
{
    sqlite3_stmt *made;
    return sqlite3_prepare_v2(lite(), pasted(input), -1, &made, NULL); // sink lite_prepare
}

CASE(lite_utf16)
{
    sqlite3_stmt *made;
    unsigned short wide[256] = {0};
    for (int i = 0; pasted(input)[i]; i++)
        wide[i] = text[i];
    return sqlite3_prepare16_v2(lite(), wide, -1, &made, NULL); // sink lite_utf16
}

CASE(lite_format)
{
    return !sqlite3_mprintf(input); // sink lite_format
}

static int on_row(void *db, int count, char **values, char **names)
{
    return sqlite3_exec(db, pasted(values[0]), NULL, NULL, NULL); // sink lite_callback
}

CASE(lite_callback)
{
    sqlite3 *db = lite();
    return sqlite3_exec(db, sqlite3_mprintf("SELECT %Q", input), on_row, db, NULL);
}

CASE(safe_lite)
{
    sqlite3 *db = lite();
    sqlite3_stmt *made;
    sqlite3_exec(db, sqlite3_mprintf("CREATE TABLE \"t%w\" (a)", input), NULL, NULL, NULL);
    sqlite3_prepare_v2(db, "SELECT ?", -1, &made, NULL);
    sqlite3_bind_text(made, 1, input, -1, SQLITE_STATIC);
    if (sqlite3_step(made) != SQLITE_ROW || strcmp((char *)sqlite3_column_text(made, 0), input))
        abort();
    return 0;
}

/* Every process ends with its execution, so each starts the server. */
static PGconn *postgres(void)
{
    system("rm -rf server; mkdir server; TMPDIR=$PWD/server sh postgres.sh");
    return PQconnectdb("host=127.0.0.1 user=tester dbname=postgres");
}

CASE(pq_exec)
{
    return PQntuples(PQexec(postgres(), pasted(input))) != 1; // sink pq_exec
}

CASE(safe_pq)
{
    PGconn *db = postgres();
    const char *values[] = {input};
    PGresult *bound = PQexecParams(db, "SELECT $1::text", 1, NULL, values, NULL, NULL, 0);
    snprintf(text, sizeof text, "SELECT %s", PQescapeLiteral(db, input, strnlen(input, 200)));
    if (strcmp(PQgetvalue(bound, 0, 0), input) || strcmp(PQgetvalue(PQexec(db, text), 0, 0), input))
        abort();
    return 0;
}

CASE(maria_query)
{
    system("sh mariadb.sh");
    MYSQL *db = mysql_real_connect(mysql_init(NULL), "127.0.0.1", "tester", "", "shop", 0, 0, 0);
    return mysql_query(db, pasted(input)); // sink maria_query
}

CASE(safe_fetch)
{
    CURL *handle = curl_easy_init();
    snprintf(text, sizeof text, "file:///dev/null#%s", curl_easy_escape(handle, input, 0));
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, 5L);
    curl_easy_setopt(handle, CURLOPT_URL, text);
    return curl_easy_perform(handle);
}
