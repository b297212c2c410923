/* What a text names, and when it loads code by a name that it computes. */
#include "gate/mention.h"
#include "tests/unit/support/unit.h"

enum { UNNAMED = -1 };

static reading read_as(const char *language_name, const char *text, arena *a)
{
    language_set languages;
    habit_table table;
    error err;
    assert_true(languages_load(&languages, a, &err) &&
                import_rules_load(&table, &languages, a, &err));
    return mention_read(arena_copy(a, span_of(text)),
                        import_rules_of(&table, language_named(&languages, language_name)), &table,
                        a);
}

static void files_are_named_where_they_may_be_loaded(void **state)
{
    (void)state;
    static const struct {
        const char *language, *text, *file;
        int kind;
    } cases[] = {
        {"python", "def f():\n    import a, db as d", "db.py", MENTION_CODE},
        {"python", "from p import (\n  a,  # one)\n  db,\n)", "db.py", MENTION_CODE},
        {"python", "from p \\\n  import db", "db.py", MENTION_CODE},
        {"python", "import a\ndb = 1  # from db", "db.py", UNNAMED},
        {"python", "run('sh db.sh')", "db.sh", MENTION_FILE},
        {"python", "x = '''\ncat db/x\n'''", "db", MENTION_PATH},
        {"python", "a = \"'''\"\nb = '''\ndb\n'''", "db.py", MENTION_FILE},
        {"node", "require('./lib/my-db')", "my-db.js", MENTION_FILE},
        {"node", "import a from './lib/a.js'", "lib", MENTION_FILE},
        {"node", "get('http://x.test', 'db')", "db", MENTION_PATH},
        {"node", "const db = 1", "db.js", UNNAMED},
        {"ruby", "UserStore.new", "user_store.rb", MENTION_CODE},
        {"java", "new Db()", "Db.java", MENTION_CODE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA a = {0};
        reading read = read_as(cases[i].language, cases[i].text, &a);
        int kind = UNNAMED;
        for (size_t j = 0; j < read.mentions.len; j++) {
            mention m = read.mentions.items[j];
            if (m.name == mention_name(span_of(cases[i].file)) && (int)m.kind > kind)
                kind = (int)m.kind;
        }
        if (kind != cases[i].kind)
            fail_msg("%s: got %d", cases[i].text, kind);
    }
}

static void a_computed_name_is_doubt(void **state)
{
    (void)state;
    static const struct {
        const char *language, *text;
        bool computed;
    } cases[] = {
        {"python", "__import__(name)", true},
        {"python", "for f in os.listdir(d): exec(text(f))", true},
        {"python", "eval(x)", false},
        {"node", "require(\n'fs'\n).x(y); Array.from(y); require.main", false},
        {"node", "f(n=>require(n))", true},
        {"node", "({...require(n)})", true},
        {"node", "require('./' + n)", true},
        {"node", "import(`./${n}.js`)", true},
        {"node", "import a from '#alias'", true},
        {"php", "require_once __DIR__ . '/a.php';", false},
        {"php", "@include $f;", true},
        {"php", "require 'a/'\n . $f;", true},
        {"php", "include \"a/$f\";", true},
        {"php", "$x->require($y);", false},
        {"ruby", "require 'json' # fast\nYAML.load(x)", false},
        {"ruby", "require \"a/#{n}\"", true},
        {"ruby", "files.each { |f| require f }", true},
        {"java", "Class.forName(n)", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA a = {0};
        if (read_as(cases[i].language, cases[i].text, &a).computed != cases[i].computed)
            fail_msg("%s", cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_named_where_they_may_be_loaded),
        cmocka_unit_test(a_computed_name_is_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
