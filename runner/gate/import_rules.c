#include "gate/import_rules.h"

#include "base/assets.h"
#include "base/path.h"
#include "base/suggest.h"
#include "model/document.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

static const char *const KEYS[] = {
    "names_anywhere", "bracketed", "package_parents", "comment",      "long_quotes", "imports",
    "loaders",        "constants", "computed",        "declarations", "index_files", "roots",
    "documents",      "settings",  "plain_data",      "reports",      "reads",       "lists",
    "evaluates",      "installed", "relinked",        "not_packages", "tests",       "packages",
};

static const char *const PACKAGE_KEYS[] = {
    "homes",     "descriptions", "name",        "version",        "needs",
    "file_list", "origin",       "search_path", "import_folders",
};

static string_list texts(document *doc, const char *key)
{
    return document_texts(doc, json_get(doc->root, key));
}

static void extend(string_list *list, document *doc, const char *key)
{
    string_list more = texts(doc, key);
    for (size_t i = 0; i < more.len; i++)
        string_list_add(doc->arena, list, more.items[i]);
}

static void read_shared(habit_table *table, document *doc)
{
    extend(&table->documents, doc, "documents");
    extend(&table->plain_data, doc, "plain_data");
    extend(&table->settings, doc, "settings");
    extend(&table->reports, doc, "reports");
    extend(&table->not_packages, doc, "not_packages");
    extend(&table->tests, doc, "tests");
    extend(&table->reads, doc, "reads");
    extend(&table->lists, doc, "lists");
    extend(&table->evaluates, doc, "evaluates");
    extend(&table->installed, doc, "installed");
    extend(&table->relinked, doc, "relinked");
}

static import_rules read_own(const language *lang, document *doc)
{
    const json *packages = json_get(doc->root, "packages");
    if (packages)
        document_keys(doc, packages, "\"packages\"", STRING_LIST(PACKAGE_KEYS));
    return (import_rules){
        .language = lang,
        .described = true,
        .names_anywhere = json_true(json_get(doc->root, "names_anywhere")),
        .bracketed = json_true(json_get(doc->root, "bracketed")),
        .package_parents = json_true(json_get(doc->root, "package_parents")),
        .comment = document_text(doc, json_get(doc->root, "comment")),
        .long_quotes = texts(doc, "long_quotes"),
        .imports = texts(doc, "imports"),
        .loaders = texts(doc, "loaders"),
        .constants = texts(doc, "constants"),
        .computed = texts(doc, "computed"),
        .declarations = texts(doc, "declarations"),
        .index_files = texts(doc, "index_files"),
        .roots = texts(doc, "roots"),
        .homes = document_texts(doc, json_get(packages, "homes")),
        .descriptions = document_texts(doc, json_get(packages, "descriptions")),
        .name_lines = document_texts(doc, json_get(packages, "name")),
        .version_lines = document_texts(doc, json_get(packages, "version")),
        .needs = document_texts(doc, json_get(packages, "needs")),
        .import_folders = document_texts(doc, json_get(packages, "import_folders")),
        .file_list = document_text(doc, json_get(packages, "file_list")),
        .origin = document_text(doc, json_get(packages, "origin")),
        .search_path = document_text(doc, json_get(packages, "search_path")),
    };
}

bool import_rules_load(habit_table *out, const language_set *languages, arena *a, error *err)
{
    *out = (habit_table){languages, .of = ARENA_NEW(a, import_rules, languages->languages.len)};
    for (size_t i = 0; i < languages->languages.len; i++)
        out->of[i].language = &languages->languages.items[i];
    for (size_t i = 0; i < languages->dependency_dirs.len; i++)
        VEC_PUSH(a, &out->installed, languages->dependency_dirs.items[i]);

    for (const asset *file = assets; file->name; file++) {
        span rest = span_of(file->name);
        if (!span_is(span_cut(&rest, '/'), "lang-shims"))
            continue;
        span folder = span_cut(&rest, '/');
        document doc;
        if (!span_is(rest, "changes.json"))
            continue;
        if (!document_parse(&doc, file->name, asset_content(file), a, err))
            return false;
        document_keys(&doc, doc.root, "the file", STRING_LIST(KEYS));
        read_shared(out, &doc);
        const language *lang = language_named(languages, arena_string(a, folder));
        if (lang)
            out->of[lang - languages->languages.items] = read_own(lang, &doc);
        if (doc.failed)
            return false;
    }
    return true;
}

const import_rules *import_rules_of(const habit_table *table, const language *lang)
{
    return lang ? &table->of[lang - table->languages->languages.items] : NULL;
}

bool import_rules_match(const string_list *patterns, const char *path)
{
    for (size_t i = 0; i < patterns->len; i++) {
        bool deep = strchr(patterns->items[i], '/');
        for (const char *tail = path; tail;) {
            const char *slash = strchr(tail, '/');
            if ((deep || !slash) && fnmatch(patterns->items[i], tail, FNM_CASEFOLD) == 0)
                return true;
            tail = slash ? slash + 1 : NULL;
        }
    }
    return false;
}

bool import_rules_installed(const habit_table *table, const char *folder)
{
    /* A virtual environment may have any name. */
    SCOPED_ARENA a = {0};
    return string_list_has(&table->installed, path_basename(span_of(folder)).ptr) ||
           access(path_join(&a, folder, "pyvenv.cfg"), F_OK) == 0;
}
