/* The run's temporary folder, and the removal of whatever a target leaves in it. */
#include "tests/unit/test_sandbox_fixture.h"

#include "sandbox/tree.h"

static void removes_leftovers_but_not_a_live_run(void **state)
{
    fixture *f = *state;
    put(f, "nyx-dyn.run.killed/box/file", "", 0644);
    put(f, "nyx-dyn.run.not-one-of-ours/file", "", 0644);
    assert_int_equal(symlink("project", on_host(f, "nyx-dyn.run.linked")), 0);
    scratch *first;
    scratch *second;
    error err;
    assert_true(scratch_open_in(&first, scratch_path(f->host), &err));
    assert_true(scratch_open_in(&second, scratch_path(f->host), &err));
    assert_int_equal(access(scratch_path(first), F_OK), 0);
    assert_int_equal(access(on_host(f, "nyx-dyn.run.killed"), F_OK), -1);
    assert_int_equal(access(on_host(f, "nyx-dyn.run.not-one-of-ours"), F_OK), 0);
    assert_string_equal(content(f, on_host(f, "project/own")), "own\n");
    scratch_close(first);
    scratch_close(second);
}

static void names_a_missing_parent(void **state)
{
    scratch *s;
    error err;
    assert_false(scratch_open_in(&s, on_host(*state, "absent"), &err));
    assert_non_null(strstr(err.message, "absent: No such file or directory"));
}

static void removes_deep_and_locked_trees_without_following_links(void **state)
{
    fixture *f = *state;
    put(f, "tree/locked/file", "", 0);
    assert_int_equal(chmod(on_host(f, "tree/locked"), 0), 0);
    assert_int_equal(symlink(on_host(f, "project"), on_host(f, "tree/link")), 0);
    SCOPED_FD dir = open(on_host(f, "tree"), O_PATH);
    for (int depth = 0; depth < 5 * TREE_MAX_DEPTH; depth++) {
        assert_int_equal(mkdirat(dir, "deep.0", 0700), 0);
        int next = openat(dir, "deep.0", O_PATH);
        close(dir);
        dir = next;
    }
    assert_true(tree_size(AT_FDCWD, on_host(f, "tree"), 1 << 30) > 1 << 30);
    assert_true(tree_remove(AT_FDCWD, on_host(f, "tree")));
    assert_int_equal(access(on_host(f, "tree"), F_OK), -1);
    assert_string_equal(content(f, on_host(f, "project/own")), "own\n");
}

static int group(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(removes_leftovers_but_not_a_live_run),
        SANDBOX_TEST(names_a_missing_parent),
        SANDBOX_TEST(removes_deep_and_locked_trees_without_following_links),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void)
{
    static const variant only = {"scratch", SANDBOX_NONE, 0};
    return run_everywhere(&only, 1, group);
}
