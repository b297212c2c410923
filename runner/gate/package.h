/* An installed package, as the description that its installer left says. */
#ifndef NYX_GATE_PACKAGE_H
#define NYX_GATE_PACKAGE_H

#include "gate/mention.h"

typedef struct {
    const char *name;
    span version;         /* may be empty */
    name_list needs;      /* the package_key of each that it depends on */
    string_list provides; /* the names by which code may import it */
    bool always_used;     /* as a jar on the classpath may be */
    bool own;             /* it was installed from the repository itself */
} package;

typedef VEC(package) package_list;

/* The same for each spelling of a name, and 0 for one with no letter or digit. */
uint64_t package_key(span name);

/* False if the file at `path` describes none. `root` is the top of the repository. */
bool package_read(package *out, const char *path, const import_rules *kind, const char *root,
                  arena *a);

/* From a name such as NAME-1.2.jar. */
package package_of_jar(const char *path, arena *a);

#endif
