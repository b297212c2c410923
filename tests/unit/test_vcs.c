/* Reading a repository gives way to Ctrl-C. */
#include "tests/unit/support/unit.h"

#include "base/cancel.h"
#include "sandbox/scratch.h"
#include "vcs/vcs.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void an_interrupted_run_neither_compares_nor_exports(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    error err;
    scratch *folder;
    assert_true(scratch_open(&folder, &err));
    const char *top = scratch_path(folder);
    const char *script = "export HOME=$PWD GIT_CONFIG_NOSYSTEM=1; git init -q && echo 1 >a && "
                         "git add a && git -c user.name=A -c user.email=a@a.test commit -qm A";
    assert_int_equal(system(arena_printf(&a, "cd '%s' || exit; %s", top, script)), 0);
    repository *repo;
    assert_true(vcs_open(&repo, top, &err));
    const char *head = vcs_head(repo, &a);
    string_list none = {0};
    change_list changes = {0};
    assert_true(vcs_changes(&changes, repo, head, &none, &a, &err));
    assert_true(vcs_export(&(export_lack){0}, repo, head, &changes,
                           arena_printf(&a, "%s/whole", top), &a, &err));
    assert_int_equal(access(arena_printf(&a, "%s/whole/a", top), F_OK), 0);

    assert_true(cancel_install(&err) && raise(SIGINT) == 0);
    assert_false(vcs_changes(&changes, repo, head, &none, &a, &err));
    assert_non_null(strstr(err.message, "interrupted"));
    assert_false(vcs_export(&(export_lack){0}, repo, head, &changes,
                            arena_printf(&a, "%s/cut", top), &a, &err));
    assert_int_not_equal(access(arena_printf(&a, "%s/cut/a", top), F_OK), 0);
    vcs_close(repo);
    scratch_close(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_run_neither_compares_nor_exports),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
