/* What counts as a secret, where it is found, and what stands in for it and for the time. */
#include "exec/chance.h"
#include "model/dotenv.h"
#include "model/secret.h"
#include "tests/unit/support/unit.h"

static const target NO_PROJECT = {0};

static void load(const char *text, arena *a)
{
    secret_forget_all();
    variable_list all = dotenv_parse(span_of(text), a);
    for (size_t i = 0; i < all.len; i++)
        secret_add(all.items[i].name, all.items[i].value, UNNAMED_IS_SECRET);
}

static void a_file_s_secrets_are_hidden_and_nothing_else(void **state)
{
    (void)state;
    /* A file, a text, and that text redacted if it is to change. */
    static const char *const cases[][3] = {
        {"A=true\nB=3000\nC=development\nD=eu-west-1", "true 3000 development eu-west-1"},
        {"A=/var/shop/uploads\nB=http://localhost:3000/v1", "/var/shop/uploads localhost:3000/v1"},
        {"MAIL_PASSWORD=null\nDB_PASSWORD=password\nSORT_KEY=name", "null password name"},
        {"API=opensesame\nB=open-sesame", "opensesame open-sesame", "[redacted] [redacted]"},
        {"DB_NAME=inventory\nA=localhost\nB=redis://inventory@h", "inventory localhost"},
        {"A_KEY=change-me-in-production", "production"},
        {"A_KEY=discord_client_secret\nSHOP_CLIENT_ID=shop_client_id",
         "_client_secret SHOP_CLIENT_ID"},
        {"SMTP_PASSWORD=test_smtp_password", "env.SMTP_PASSWORD"},
        {"API_KEY=abc123\nDB_PASSWORD_OLD=swordfish\nTOKEN_TTL=900", "abc123 swordfish 900",
         "[redacted] [redacted] 900"},
        {"A_KEY='first line here\nsecond line here'", "second line here", "[redacted]"},
        {"A_KEY=sk-xxxxxxxxxxxxxxxxxxxx", "xxxxxxxxxxxxxxxx"},
        {"DB_PASS=test", "latest a.test test_a -ptest 'test'",
         "latest a.test test_a -p[redacted] '[redacted]'"},
        {"A = hunter22 # note\nB_PW: hunter2", "xhunter22 note yhunter2",
         "x[redacted] note y[redacted]"},
        {"A=first-hidden-value", "FIRST-HIDDEN-VALUE", "[redacted]"},
        {"A=redis://:s3cr%2Ft@h/0", "s3cr/t redis://:s3cr%2Ft@h/0",
         "[redacted] redis://:[redacted]@h/0"},
        {"A=https://h.test/hook/T0aB1cD2eF?key=k1k2k3k4&v=2", "/hook/T0aB1cD2eF?key=k1k2k3k4&v=2",
         "/hook/[redacted]?key=[redacted]&v=2"},
        {"A=Server=db;Pwd=tiger;", "-P tiger", "-P [redacted]"},
        {"Authorization=Basic dTp0aWdlcg==", "tiger dTp0aWdlcg==", "[redacted] [redacted]"},
        {"A=ab1\nB_TOKEN=${A}-cd${C:-2}", "ab1-cd2", "[redacted]"},
        {"A=\"a<b'c\\\"d/\xc3\xa9&1\"",
         "a&lt;b&#39;c&quot;d&#x2F;&#233;&amp;1 a<b'c\\\"d\\/\\u00e9&1 "
         "a%253Cb%2527c%2522d/%c3%a9&1",
         "[redacted] [redacted] [redacted]"},
        {"A=Qw7madeUp93xZ", "cut: Qw7madeUp9... UXc3bWFkZVVwOTN4Wg== 5177376D616465557039",
         "cut: [redacted]... [redacted] [redacted]"},
    };
    SCOPED_ARENA a = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        load(cases[i][0], &a);
        assert_span_equal(secret_redact(&NO_PROJECT, span_of(cases[i][1]), &a),
                          span_of(cases[i][cases[i][2] ? 2 : 1]));
    }
    secret_forget_all();
}

static void a_sealed_input_takes_another_checkout_s_value(void **state)
{
    (void)state;
    SCOPED_ARENA a = {0};
    load("A=Qw7madeUp93xZ", &a);
    span sealed = secret_seal(&NO_PROJECT, SPAN("Qw7madeUp93xZ;madeUp9;Qw7m"), SEAL_QUEUED, &a);
    assert_span_equal(sealed, SPAN("{nyx:secret:A};{nyx:secret:A:0:3:10};{nyx:secret:A:0:0:4}"));
    assert_span_equal(secret_seal(&NO_PROJECT, sealed, SEAL_QUEUED, &a), sealed);
    const char *missing = NULL;
    load("A=0123456789abcde", &a);
    assert_span_equal(secret_unseal(&NO_PROJECT, sealed, &missing, &a),
                      SPAN("0123456789abcde;3456789;0123"));
    assert_null(missing);
    secret_forget_all();
    assert_span_equal(secret_unseal(&NO_PROJECT, sealed, &missing, &a), sealed);
    assert_string_equal(missing, "A");
}

static void only_the_present_time_gives_way(void **state)
{
    (void)state;
    const time_t now = 1798872000; /* 2027-01-02 06:40:00 UTC */
    SCOPED_ARENA a = {0};
    span near = SPAN("a_1798872000123.log 1798875600.25 2027-01-02T06:39:59.120Z 20270102-063959 "
                     "2027/01/02 Sat 06:39:58");
    assert_span_equal(chance_without_times(near, now, &a),
                      SPAN("a_<time>.log <time> <time>Z <time> <time> Sat <time>"));
    span far = SPAN("1234567890 2026-01-02 2027-01-20, 12:07:00 20270102123");
    assert_span_equal(chance_without_times(far, now, &a), far);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_s_secrets_are_hidden_and_nothing_else),
        cmocka_unit_test(a_sealed_input_takes_another_checkout_s_value),
        cmocka_unit_test(only_the_present_time_gives_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
