#include "cases.h"

CASE(in_a_plugin)
{
    int (*search)(const char *) = dlsym(dlopen("./plugin.so", RTLD_NOW | RTLD_LOCAL), "search");
    return search(input);
}

CASE(looked_up)
{
    char text[256];
    void *db;
    void *library = dlopen("libsqlite3.so.0", RTLD_NOW);
    int (*start)(const char *, void **) = dlsym(library, "sqlite3_open");
    int (*run)(void *, const char *, void *, void *, void *) = dlsym(library, "sqlite3_exec");
    snprintf(text, sizeof text, "SELECT '%.200s'", input);
    start(":memory:", &db);
    return run(db, text, NULL, NULL, NULL); // sink looked_up
}
