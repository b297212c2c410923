/* Libraries that few runs need. Linking them would slow the start of every sandbox. */
#ifndef NYX_BASE_LIBRARY_H
#define NYX_BASE_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *name;
    void *slot; /* the function pointer to fill */
} library_function;

/* False if the library or one of the functions is missing, as dlerror says. It stays loaded. */
static inline bool library_bind(const char *soname, const library_function *wanted, size_t count)
{
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < count; i++) {
        void *function = library ? dlsym(library, wanted[i].name) : NULL;
        if (!function)
            return false;
        memcpy(wanted[i].slot, &function, sizeof function);
    }
    return true;
}

#endif
