/* What every mode does: commands, the throw-away project, limits and cleaning up. */
#include "tests/unit/test_sandbox_fixture.h"

#include "base/clock.h"
#include "sandbox/tree.h"

static size_t entries_in(const char *path)
{
    SCOPED_DIR dir = tree_open(AT_FDCWD, path);
    size_t count = 0;
    while (dir && tree_next(dir))
        count++;
    return count;
}

static void reports_how_a_command_ended(void **state)
{
    fixture *f = *state;
    assert_string_equal(sh(f, "echo out; echo err >/dev/stderr; exit 7"), "out\nerr\n");
    assert_int_equal(f->exit.code, 7);
    assert_int_equal(f->exit.signal, 0);
    sh(f, "kill -TERM $$");
    assert_int_equal(f->exit.signal, SIGTERM);

    int output = begin(f, "sh", "sleep 60");
    assert_false(readable_within(sandbox_exit_fd(f->box), 0));
    stop(f, output);
    assert_int_equal(f->exit.signal, SIGKILL);
    assert_null(f->exit.limit);
    assert_false(readable_within(sandbox_exit_fd(f->box), 0));
}

static void names_a_program_that_cannot_run(void **state)
{
    fixture *f = *state;
    sandbox_command command = {.env = f->env};
    VEC_PUSH(&f->arena, &command.argv, "no-such-program");
    error err;
    assert_false(sandbox_spawn(opened(f), &command, &err));
    assert_string_equal(err.message, "cannot run no-such-program: No such file or directory");
    assert_false(readable_within(sandbox_exit_fd(f->box), 0));
    assert_string_equal(sh(f, "echo still usable"), "still usable\n");
}

static void passes_only_what_it_was_given(void **state)
{
    fixture *f = *state;
    setenv("NYX_TEST_PRIVATE", "1", 1);
    SCOPED_FD stray = fcntl(STDOUT_FILENO, F_DUPFD, 9);
    for (int name = 'A'; name <= 'C'; name++)
        VEC_PUSH(&f->arena, &f->env, arena_printf(&f->arena, "%c=%0130000d", name, 0));
    assert_string_equal(sh(f, "echo ${NYX_TEST_PRIVATE-unset} ${#A} ${#C}; ls /proc/self/fd;"
                              "ls -A $HOME; touch $HOME/a $TMPDIR/b"),
                        "unset 130000 130000\n0\n1\n2\n3\n");
}

static void shares_the_workdir_with_the_runner(void **state)
{
    fixture *f = *state;
    SCOPED_FD file = openat(sandbox_workdir_fd(opened(f)), "log", O_RDWR | O_CREAT, 0600);
    const char *script = arena_printf(&f->arena, "echo hello >>%s/log", sandbox_workdir(f->box));
    assert_string_equal(sh(f, script), "");
    assert_string_equal(content(f, fd_path_of(file).text), "hello\n");
}

static void throws_changes_to_the_project_away(void **state)
{
    fixture *f = *state;
    put(f, "project/bin/tool", "#!/bin/sh\necho tool\n", 0700);
    put(f, "project/gone", "gone\n", 0644);
    assert_int_equal(symlink(on_host(f, "project/own"), on_host(f, "project/absolute")), 0);
    assert_string_equal(sh(f, "bin/tool; echo more >>absolute; rm gone; mv bin lib; echo x >lib/x"),
                        "tool\n");
    assert_string_equal(sh(f, "cat own; ls"), "own\nmore\nabsolute\nlib\nown\n");
    assert_string_equal(content(f, on_host(f, "project/own")), "own\n");
    assert_int_equal(entries_in(on_host(f, "project")), 4);

    sandbox_close(f->box);
    f->box = NULL;
    assert_int_equal(entries_in(scratch_path(f->scratch)), 0);
    assert_string_equal(sh(f, "cat own gone"), "own\ngone\n");
}

static void makes_a_read_only_project_writable(void **state)
{
    fixture *f = *state;
    put(f, "project/sub/file", "", 0644);
    put(f, "project/node_modules/a/index.js", "dependency\n", 0600);
    assert_int_equal(chmod(on_host(f, "project/sub"), 0555), 0);
    assert_int_equal(chmod(on_host(f, "project"), 0555), 0);
    assert_string_equal(sh(f, "touch new sub/new; cat node_modules/a/index.js"), "dependency\n");
}

static void shows_only_the_named_project_files(void **state)
{
    fixture *f = *state;
    put(f, "project/.ssh/key", "key\n", 0600);
    VEC_PUSH(&f->arena, &f->spec.project_files, "own");
    assert_string_equal(sh(f, "ls -A"), "own\n");
    if (current->mode != SANDBOX_NONE)
        assert_string_equal(sh(f, "cat $HOST/project/.ssh/key 2>/dev/null"), "");
}

static void finds_mounts_wherever_they_lie(void **state)
{
    fixture *f = *state;
    put(f, "node_modules/above", "above\n", 0644);
    put(f, "project/inner/file", "inner\n", 0644);
    put(f, "versions/1/tool", "#!/bin/sh\necho linked\n", 0700);
    put(f, "odd, name:/file", "odd\n", 0644);
    put(f, "single", "single\n", 0600);
    assert_int_equal(symlink("versions/1", on_host(f, "current")), 0);
    const char *const mounts[] = {"node_modules", "project/inner", "current",
                                  "odd, name:",   "single",        "absent"};
    for (size_t i = 0; i < COUNT_OF(mounts); i++)
        VEC_PUSH(&f->arena, &f->spec.mounts, on_host(f, mounts[i]));
    assert_string_equal(sh(f, "cat ../node_modules/above inner/file; touch inner/new; cd $HOST;"
                              "current/tool; cat 'odd, name:/file' single mount/shown"),
                        "above\ninner\nlinked\nodd\nsingle\nshown\n");
    assert_int_equal(entries_in(on_host(f, "project/inner")), 1);
}

static void keeps_a_project_inside_a_mount_writable(void **state)
{
    fixture *f = *state;
    put(f, "mount/app/file", "old\n", 0644);
    f->spec.project = on_host(f, "mount/app");
    assert_string_equal(sh(f, "echo new >file; cat file"), "new\n");
    assert_string_equal(content(f, on_host(f, "mount/app/file")), "old\n");
    assert_int_equal(entries_in(on_host(f, "mount")), 2);
}

static void refuses_what_it_cannot_show(void **state)
{
    fixture *f = *state;
    error err;
    VEC_PUSH(&f->arena, &f->spec.mounts, "/");
    assert_false(sandbox_open(&f->box, &f->spec, &err));
    assert_string_equal(err.message, "the root directory cannot be a mount");
    f->spec.mounts.len--;

    put(f, "project/huge", "", 0644);
    assert_int_equal(truncate(on_host(f, "project/huge"), (off_t)2 << 30), 0);
    VEC_PUSH(&f->arena, &f->spec.project_files, "huge");
    assert_false(sandbox_open(&f->box, &f->spec, &err));
    assert_non_null(strstr(err.message, "too large to copy"));

    f->spec.project = on_host(f, "absent");
    assert_false(sandbox_open(&f->box, &f->spec, &err));
    assert_non_null(strstr(err.message, "cannot open the project"));
    assert_int_equal(entries_in(scratch_path(f->scratch)), 0);
}

static void plants_only_inside(void **state)
{
    fixture *f = *state;
    assert_int_equal(symlink(on_host(f, "mount"), on_host(f, "project/out")), 0);
    int output = begin(f, "sh", "sleep 60");
    const char *project = sandbox_project(f->box);
    span file = span_of(path_join(&f->arena, project, "a/b/file"));
    assert_true(sandbox_plant(f->box, file, false));
    assert_false(sandbox_plant(f->box, file, false));
    assert_true(sandbox_plant(f->box, span_of(path_join(&f->arena, project, "a/dir")), true));
    assert_false(sandbox_plant(f->box, span_of(path_join(&f->arena, project, "out/x")), false));
    assert_false(sandbox_plant(f->box, SPAN("/tmp/a\0b"), false));
    assert_int_equal(sandbox_plant(f->box, span_of(on_host(f, "new/file")), false),
                     current->mode == SANDBOX_NAMESPACES);
    assert_false(readable_within(sandbox_exit_fd(f->box), 0));
    stop(f, output);

    assert_string_equal(sh(f, "test -f a/b/file && test -d a/dir && echo both"), "both\n");
    assert_int_equal(entries_in(scratch_path(f->host)), 3);
    assert_int_equal(entries_in(on_host(f, "mount")), 1);
}

#define DAEMONS "(setsid sh -c 'trap \"\" TERM HUP; sleep 60 & sleep 60' &); "

static void ends_processes_that_left_the_session(void **state)
{
    fixture *f = *state;
    assert_string_equal(sh(f, DAEMONS "sleep 0.05; echo started"), "started\n");
}

static void ends_a_process_that_keeps_changing_its_id(void **state)
{
    fixture *f = *state;
    assert_string_equal(run(f, "python3",
                            "import os, time\n"
                            "for _ in range(300):\n"
                            "    if os.fork(): os._exit(0)\n"
                            "    os.setsid()\n"
                            "time.sleep(60)"),
                        "");
}

static void cleans_up_after_a_killed_runner(void **state)
{
    fixture *f = *state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t runner = fork();
    if (runner == 0) {
        sandbox_command command = {.env = f->env, .fds = {-1, ends[1]}, .fd_count = 2};
        VEC_PUSH(&f->arena, &command.argv, "sh");
        VEC_PUSH(&f->arena, &command.argv, "-c");
        VEC_PUSH(&f->arena, &command.argv, DAEMONS "echo started; sleep 60");
        error err;
        if (sandbox_open(&f->box, &f->spec, &err) && sandbox_spawn(f->box, &command, &err))
            sleep(60);
        _exit(1);
    }
    close(ends[1]);
    assert_true(readable_within(ends[0], 20000));
    kill(runner, SIGKILL);
    waitpid(runner, NULL, 0);
    assert_string_equal(drain(f, ends[0]), "started\n");
    for (int64_t end = clock_ms() + 10000; entries_in(scratch_path(f->scratch)); poll(NULL, 0, 5))
        assert_true(clock_ms() < end);
}

static void bounds_the_memory_of_all_processes_together(void **state)
{
    fixture *f = *state;
    f->spec.limits.memory = 64 << 20;
    const char *shared = "import os, time\n"
                         "data = b'x' * (30 << 20)\n"
                         "os.fork(); os.fork(); time.sleep(0.15)";
    assert_string_equal(run(f, "python3", shared), "");
    assert_null(f->exit.limit);
    run(f, "python3",
        "import os, time\n"
        "os.fork(); os.fork()\n"
        "data = b'x' * (30 << 20); time.sleep(60)");
    assert_string_equal(f->exit.limit, "memory");
    assert_int_equal(f->exit.signal, SIGKILL);
}

static void bounds_one_file_and_all_files(void **state)
{
    fixture *f = *state;
    f->spec.limits.disk = 8 << 20;
    assert_non_null(strstr(sh(f, "head -c 5M /dev/zero >big; wc -c <big; rm big"), "4194304\n"));
    const char *said = sh(f, "mkdir -m 300 hidden; for dir in . hidden $HOME $TMPDIR; do "
                             "head -c 3M /dev/zero >$dir/fill || exit; done; sleep 60");
    if (current->mode == SANDBOX_NAMESPACES)
        assert_non_null(strstr(said, "No space left"));
    else
        assert_string_equal(f->exit.limit, "disk");
}

static void counts_files_without_a_name(void **state)
{
    fixture *f = *state;
    f->spec.limits.disk = 8 << 20;
    run(f, "python3",
        "import os, time\n"
        "for _ in range(8): os.write(os.memfd_create('x'), bytes(3 << 20))\n"
        "time.sleep(60)");
    assert_string_equal(f->exit.limit, "disk");
}

static int group(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(reports_how_a_command_ended),
        SANDBOX_TEST(names_a_program_that_cannot_run),
        SANDBOX_TEST(passes_only_what_it_was_given),
        SANDBOX_TEST(shares_the_workdir_with_the_runner),
        SANDBOX_TEST(throws_changes_to_the_project_away),
        SANDBOX_TEST(makes_a_read_only_project_writable),
        SANDBOX_TEST(shows_only_the_named_project_files),
        SANDBOX_TEST(finds_mounts_wherever_they_lie),
        SANDBOX_TEST(keeps_a_project_inside_a_mount_writable),
        SANDBOX_TEST(refuses_what_it_cannot_show),
        SANDBOX_TEST(plants_only_inside),
        SANDBOX_TEST(ends_processes_that_left_the_session),
        SANDBOX_TEST(ends_a_process_that_keeps_changing_its_id),
        SANDBOX_TEST(cleans_up_after_a_killed_runner),
        SANDBOX_TEST(bounds_the_memory_of_all_processes_together),
        SANDBOX_TEST(bounds_one_file_and_all_files),
        SANDBOX_TEST(counts_files_without_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(int argc, char **argv)
{
    static const variant variants[] = {{"namespaces", SANDBOX_NAMESPACES, 0},
                                       {"landlock", SANDBOX_LANDLOCK, 0},
                                       {"none", SANDBOX_NONE, 0}};
    int status = sandbox_supervisor_main(argc, argv);
    return status >= 0 ? status : run_everywhere(variants, COUNT_OF(variants), group);
}
