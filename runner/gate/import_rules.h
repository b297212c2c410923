/*
 * How each language's code comes to load other files, and what kinds of file there are, as the
 * changes.json files of lang-shims/ say. docs/ci.md explains each key.
 */
#ifndef NYX_GATE_IMPORT_RULES_H
#define NYX_GATE_IMPORT_RULES_H

#include "model/language.h"

typedef struct {
    const language *language;
    bool described;      /* it has a changes.json; if not, nothing can be ruled out */
    bool names_anywhere; /* any word may load a file, as with an autoloader */
    bool bracketed;      /* a loader without brackets is a statement, which takes only a literal */
    bool package_parents;
    const char *comment; /* starts a line that is a comment, or NULL */
    string_list long_quotes, imports, loaders, constants, computed, declarations;
    string_list index_files, roots;

    /* Of its installed packages. The texts may be NULL. */
    string_list homes, descriptions; /* patterns */
    string_list name_lines, version_lines, needs, import_folders;
    const char *file_list, *origin, *search_path;
} import_rules;

/* Patterns are as in the shell, and ignore case. */
typedef struct {
    const language_set *languages;
    import_rules *of;                                     /* one for each of `languages` */
    string_list documents, plain_data, settings, reports; /* patterns */
    string_list not_packages, tests;                      /* patterns too */
    string_list reads, lists, evaluates;                  /* parts of words */
    string_list installed; /* names of folders that a package manager or a runtime fills */
    string_list relinked;  /* patterns of folders in them that may point back at the project */
} habit_table;

bool import_rules_load(habit_table *out, const language_set *languages, arena *a, error *err);

/* NULL for NULL. */
const import_rules *import_rules_of(const habit_table *table, const language *lang);

/* Whether a pattern matches the path's last name or, if it holds a slash, the path's end. */
bool import_rules_match(const string_list *patterns, const char *path);

/* Whether the folder at this absolute path is filled by a package manager or a runtime. */
bool import_rules_installed(const habit_table *table, const char *folder);

#endif
