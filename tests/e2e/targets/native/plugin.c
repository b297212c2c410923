/* A library that loader.c opens for itself, with SQLite behind it. */
#include <sqlite3.h>
#include <stdio.h>

int search(const char *input)
{
    char text[256];
    sqlite3 *db;
    sqlite3_open(":memory:", &db);
    snprintf(text, sizeof text, "SELECT '%.200s'", input);
    return sqlite3_exec(db, text, NULL, NULL, NULL); // sink in_a_plugin
}
