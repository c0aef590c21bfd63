#include "model/app/channel.h"
#include "model/executor/executor.h"
#include "model/job/named_calendar.h"
#include "written.h"

static App *app_of(const App *stored, const char *text, bool has_shared_token) {
    json_auto_t *json = yaml(text);
    bool changed;
    return app_revise(stored, json, &(ReviseContext){ .has_shared_token = has_shared_token },
                      &changed, NULL);
}

static bool accepts(const App *app, const char *token, int64_t now_ms) {
    AppKey key = app_key_of(token, "fleet");
    return app_accepts(app, &key, now_ms);
}

static void an_app_accepts_only_what_its_auth_says(void **state) {
    g_autoptr(App) own = app_of(NULL, "{name: a, token: mine}", true);
    g_autoptr(App) shared = app_of(NULL, "{name: a}", true);
    g_autoptr(App) open = app_of(NULL, "{name: a, auth: none}", true);
    assert_true(accepts(own, "mine", 0));
    assert_false(accepts(own, "fleet", 0) || accepts(own, "", 0) || accepts(own, NULL, 0));
    assert_true(accepts(shared, "fleet", 0));
    assert_false(accepts(shared, "mine", 0) || accepts(shared, NULL, 0));
    assert_true(accepts(open, NULL, 0));
    assert_false(app_key_of("", "").shared);
}

static void a_generated_token_is_kept_and_rotates_with_grace(void **state) {
    g_autoptr(App) first = app_of(NULL, "{name: a}", false);
    assert_int_equal(strlen(first->token), 64);
    g_autoptr(App) rotated = app_rotate_token(first, 100, NULL);
    g_autoptr(App) applied = app_of(rotated, "{name: a}", true);
    assert_int_equal(applied->version, 2);
    assert_true(accepts(applied, rotated->token, 100) && accepts(applied, first->token, 99));
    assert_false(accepts(applied, first->token, 100));
    assert_json(app_to_json(applied, VIEW_BRIEF), "{name: a, auth: token, token: '********'}");
}

static void discovery_keeps_its_masked_password(void **state) {
    g_autoptr(App) first = app_of(
        NULL, "{name: a, discovery: {nacos: {url: 'http://n', service: s, password: p}}}", false);
    json_auto_t *shown = app_to_json(first, VIEW_DEFAULTS);
    assert_json(json_incref(json_object_get(shown, "discovery")),
                "{nacos: {url: 'http://n', service: s, password: '********'}}");
    bool changed = true;
    g_autoptr(App) second = app_revise(first, shown, &(ReviseContext){ 0 }, &changed, NULL);
    assert_false(changed);
    assert_string_equal(second->discovery.password, "p");
    assert_null(app_of(NULL,
                       "{name: a, discovery: {nacos: {url: 'http://n', service: s}, consul: {url: "
                       "'http://c', service: s}}}",
                       false));
}

static void a_channel_takes_only_the_fields_of_its_type(void **state) {
    static const char *const cases[][2] = {
        { "{name: c, type: wecom, url: 'http://h', secret: s}", "secret: does not apply" },
        { "{name: c, type: slack}", "url: is required" },
        { "{name: c, type: email}", "to: is required" },
        { "{name: c, type: email, to: 'a@b, c@d'}", "to[0]: " },
        { "{name: c, type: webhook, url: 'http://h', body: '{\"a\":{{titel}}}'}", "'title'" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *json = yaml(cases[i][0]);
        g_autoptr(GError) error = NULL;
        bool changed;
        assert_null(channel_revise(NULL, json, &(ReviseContext){ 0 }, &changed, &error));
        assert_contains(error->message, cases[i][1]);
    }
}

static void mail_is_encrypted_unless_it_stays_on_the_machine(void **state) {
    static const struct {
        const char *fields;
        MailTls tls;
        int port;
    } cases[] = {
        { "", MAIL_TLS_NONE, 25 },
        { "host: smtp", MAIL_TLS_STARTTLS, 587 },
        { "host: smtp, port: 465", MAIL_TLS_IMPLICIT, 465 },
        { "host: localhost", MAIL_TLS_STARTTLS, 587 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strdup_printf("{name: c, type: email, to: a@b, %s}", cases[i].fields);
        json_auto_t *json = yaml(text);
        bool changed;
        g_autoptr(Channel) channel =
            channel_revise(NULL, json, &(ReviseContext){ 0 }, &changed, NULL);
        json_auto_t *stored = channel_to_json(channel, VIEW_STORED);
        g_autoptr(Channel) loaded = channel_from_json(stored, NULL);
        assert_int_equal(loaded->tls, cases[i].tls);
        assert_int_equal(loaded->port, cases[i].port);
    }
}

static void a_calendar_names_its_bad_date(void **state) {
    json_auto_t *good = yaml("{name: c, weekdays: [], include: [2027-01-31]}");
    json_auto_t *bad = yaml("{name: c, exclude: [2027-01-31, 2027-02-30]}");
    g_autoptr(GError) error = NULL;
    bool changed;
    g_autoptr(NamedCalendar) named =
        named_calendar_revise(NULL, good, &(ReviseContext){ 0 }, &changed, &error);
    assert_true(calendar_is_open(named->calendar, zone_utc(), NOW_MS));
    assert_false(calendar_is_open(named->calendar, zone_utc(), NOW_MS + 86400000));
    assert_null(named_calendar_revise(named, bad, &(ReviseContext){ 0 }, &changed, &error));
    assert_string_equal(error_path(error), "exclude[1]");
}

static void an_executor_survives_json_and_copying(void **state) {
    const char *text = "{app_id: 1, name: web, kind: linked, source: registered, incarnation: i, "
                       "labels: {a: b}, weight: 3, cpu: 2, handlers: [], draining: true}";
    json_auto_t *json = yaml(text);
    Executor *executor = executor_from_json(json, NULL);
    g_autoptr(Executor) copy = executor_copy(executor);
    executor_unref(executor);
    assert_json(executor_to_json(copy), text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_app_accepts_only_what_its_auth_says),
        cmocka_unit_test(a_generated_token_is_kept_and_rotates_with_grace),
        cmocka_unit_test(discovery_keeps_its_masked_password),
        cmocka_unit_test(a_channel_takes_only_the_fields_of_its_type),
        cmocka_unit_test(mail_is_encrypted_unless_it_stays_on_the_machine),
        cmocka_unit_test(a_calendar_names_its_bad_date),
        cmocka_unit_test(an_executor_survives_json_and_copying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
