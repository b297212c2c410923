/* The probe channel, against a writer that does its worst. */
#include "base/buf.h"
#include "base/file.h"
#include "exec/transport/channel.h"
#include "model/language.h"
#include "tests/unit/support/unit.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD(args) "{\"sink_callee\":\"os.system\",\"args\":[" args "]}\n"
#define TEXT(value) "{\"kind\":\"String\",\"value\":\"" value "\"}"

typedef struct {
    arena arena;
    char folder[32];
    int dir, writer;
    language_set languages;
    record_context context;
    channel channel;
} fixture;

static int set_up(void **state)
{
    static fixture f;
    f = (fixture){.folder = "/tmp/nyx-channel-XXXXXX"};
    error err;
    assert_non_null(mkdtemp(f.folder));
    assert_true(languages_load(&f.languages, &f.arena, &err));
    f.context = (record_context){.sinks = &f.languages.sinks};
    f.dir = open(f.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    assert_true(channel_open(&f.channel, f.dir, &f.context, SPAN(""), &err));
    f.writer = openat(f.dir, CHANNEL_NAME, O_WRONLY | O_APPEND | O_CLOEXEC);
    *state = &f;
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    channel_close(&f->channel);
    unlinkat(f->dir, CHANNEL_NAME, 0);
    close(f->writer);
    close(f->dir);
    arena_free(&f->arena);
    return rmdir(f->folder);
}

static observation drained(fixture *f, span written)
{
    assert_true(fd_write_all(f->writer, written));
    observation seen = {0};
    channel_drain(&seen, &f->channel, SPAN("nyxmarker"), &f->arena);
    return seen;
}

static span repeated(fixture *f, span before, span unit, size_t count, span after)
{
    buf text = buf_new(&f->arena);
    buf_add(&text, before);
    while (count--)
        buf_add(&text, unit);
    buf_add(&text, after);
    return buf_span(&text);
}

static void a_record_is_read_exactly(void **state)
{
    observation seen =
        drained(*state, SPAN("{\"sink_callee\":\"os.system\",\"new\":[1],\"args\":[" TEXT(
                            "a\\u0000\\udcff") ","
                                               "{\"kind\":\"Bytes\",\"value\":[104,0,255]},{"
                                               "\"kind\":\"Bytes\",\"value\":[]},"
                                               "{\"kind\":\"Int\",\"value\":-9223372036854775807}],"
                                               "\"captured_at_ns\":18446744073709551615,\"payload_"
                                               "id\":\"semicolon\"}\r\n"));
    assert_int_equal(seen.probes.len, 1);
    const probe *p = &seen.probes.items[0];
    assert_int_equal(p->kind, SINK_SHELL);
    assert_span_equal(probe_text(p, 0), SPAN("a\0\xED\xB3\xBF"));
    assert_span_equal(probe_text(p, 1), SPAN("h\0\xFF"));
    assert_int_equal(p->args.items[2].kind, ARG_BYTES);
    assert_true(p->args.items[3].number == -INT64_MAX);
    assert_true(p->captured_at_ns == UINT64_MAX);
    assert_span_equal(p->payload_id, SPAN("semicolon"));
    assert_false(seen.lost);
}

static void malformed_lines_are_skipped_and_counted(void **state)
{
    observation seen =
        drained(*state, SPAN("garbage\n\n[]\n{\"sink_callee\":1,\"args\":[]}\n" RECORD(
                            "{\"kind\":\"Bytes\",\"value\":[256]}")
                                 RECORD("{\"kind\":\"Int\",\"value\":9223372036854775808}")
                                     RECORD("{\"kind\":\"Float\",\"value\":1}")
                                         RECORD(TEXT("good")) "{\"sink_callee\":\"cut"));
    assert_int_equal(seen.probes.len, 1);
    assert_int_equal(seen.skipped, 7);
    assert_false(seen.lost);
}

static void a_line_of_megabytes_is_whole(void **state)
{
    observation seen = drained(
        *state,
        repeated(*state, SPAN("{\"sink_callee\":\"x\",\"args\":[{\"kind\":\"Bytes\",\"value\":["),
                 SPAN("255,"), 1 << 20, SPAN("7]}]}\n")));
    assert_int_equal(seen.probes.len, 1);
    assert_int_equal(probe_text(&seen.probes.items[0], 0).len, (1 << 20) + 1);
    assert_false(seen.lost);
}

static void an_overlong_line_is_lost_but_the_next_is_read(void **state)
{
    observation seen =
        drained(*state, repeated(*state, SPAN(""), SPAN("01234567"), CHANNEL_MAX_LINE / 8 + 50000,
                                 SPAN("\n" RECORD(""))));
    assert_int_equal(seen.probes.len, 1);
    assert_true(seen.lost);
}

static void a_shims_record_survives_an_unfinished_line(void **state)
{
    fixture *f = *state;
    const span spoiled = SPAN("{\"sink_callee\":\"cut" RECORD(TEXT("good")));
    assert_int_equal(drained(f, spoiled).probes.len, 0);
    f->channel.mends = true;
    observation seen = drained(f, SPAN(""));
    assert_int_equal(seen.skipped, 1);
    assert_int_equal(seen.probes.len, 1);
    assert_span_equal(probe_text(&seen.probes.items[0], 0), SPAN("good"));

    /* The record lies across the place where the window is given up. */
    assert_true(channel_clear(&f->channel));
    seen = drained(f, repeated(f, SPAN(""), SPAN("01234567"), CHANNEL_WINDOW / 8 - 4, spoiled));
    assert_int_equal(seen.probes.len, 1);
    assert_true(seen.lost);
}

static void a_flood_is_lost_but_does_not_hide_the_marker(void **state)
{
    observation seen =
        drained(*state, repeated(*state, SPAN(""), SPAN(RECORD("")), CHANNEL_MAX_LINES + 500,
                                 SPAN(RECORD(TEXT("NYXMARKER")))));
    assert_true(seen.lost);
    assert_int_equal(seen.probes.len, CHANNEL_MAX_LINES + 1);
    assert_span_equal(probe_text(&seen.probes.items[CHANNEL_MAX_LINES], 0), SPAN("NYXMARKER"));
}

static void a_huge_hole_is_not_read(void **state)
{
    fixture *f = *state;
    assert_int_equal(ftruncate(f->writer, (off_t)1 << 40), 0);
    assert_true(drained(f, SPAN("")).lost);
    assert_true(channel_clear(&f->channel));
    assert_false(drained(f, SPAN(RECORD(""))).lost);
}

static void a_replaced_file_is_never_opened(void **state)
{
    fixture *f = *state;
    assert_int_equal(unlinkat(f->dir, CHANNEL_NAME, 0), 0);
    assert_int_equal(mkfifoat(f->dir, CHANNEL_NAME, 0666), 0);
    observation seen = drained(f, SPAN(RECORD("")));
    assert_int_equal(seen.probes.len, 1);
    assert_true(seen.lost);
    assert_false(channel_clear(&f->channel));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_record_is_read_exactly),
        TEST(malformed_lines_are_skipped_and_counted),
        TEST(a_line_of_megabytes_is_whole),
        TEST(an_overlong_line_is_lost_but_the_next_is_read),
        TEST(a_shims_record_survives_an_unfinished_line),
        TEST(a_flood_is_lost_but_does_not_hide_the_marker),
        TEST(a_huge_hole_is_not_read),
        TEST(a_replaced_file_is_never_opened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
