#include "model/job/placeholder.h"
#include "model/job/shard_params.h"
#include "schedule/duration.h"
#include "written.h"

static void defaults_are_filled_in_and_not_stored(void **state) {
    g_autoptr(Job) job = revised(NULL, "handler: h, queue_limit: 10, route: Round-Robin", NOW_MS);
    assert_string_equal(job->spec->route, "round-robin");
    assert_int_equal(job->spec->start_within_ms, MINUTE_MS);
    assert_int_equal(job->spec->output_limit_bytes, 10 << 20);
    assert_true(job->spec->retry_backoff == 2);
    assert_json(job_to_json(job, VIEW_STORED),
                "{app: a, name: j, zone: UTC, handler: h, "
                "created_ms: 1801418400000, scheduled_ms: 1801418400000}");
}

/* LeakSanitizer judges this too: GLib's quarks lose a copy of their table for each 2,048 texts. */
static void many_crons_are_each_kept_once(void **state) {
    for (int second = 0; second < 3 * 3600; second++) {
        g_autofree char *fields = g_strdup_printf("handler: h, cron: '%d %d %d * * ?'", second % 60,
                                                  second / 60 % 60, second / 3600);
        g_autoptr(Job) job = revised(NULL, fields, NOW_MS);
        g_autoptr(Job) same = revised(NULL, fields, NOW_MS);
        assert_ptr_equal(job->cron, same->cron);
    }
}

static void every_view_reads_back_as_no_change(void **state) {
    static const char *const jobs[] = {
        "handler: h, cron: '0 2 * * *', zone: asia/shanghai, starts: 2027-03-01, paused: yes",
        "handler: h, route: broadcast",
        "handler: h, route: broadcast, overlap_scope: cluster, alert: [], alert_on: []",
        "handler: h, queue_limit: 0, start_within: 0s, retry_delay: 0, retry_backoff: 1.1",
        "script: {source: x}, env: {API_KEY: s, N: 5}, resources: {cpu: 0.1, memory: 1.5GB}",
        "command: [ls, '', '']   , context_argument: true, every: 1h30m, then: [b, c/d]",
        "http: {url: '/x?d={{due}}', body: b, headers: {Authorization: s}}, at: 2028-01-01",
        "handler: h, shards: {count: 3, params: '0=a,2=c', disabled: [2, 0], reassign: true}",
        "steps: [{job: x}, {job: b/y, needs: x, when: always}, {job: x, name: z, needs: b/y}]",
    };
    ReviseContext later = context_at(NOW_MS + DAY_MS);
    for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Job) first = revised(NULL, jobs[i], NOW_MS);
        json_auto_t *stored = job_to_json(first, VIEW_STORED);
        g_autoptr(Job) loaded = job_from_json(stored, &error);
        assert_no_error(error);
        assert_json(job_diff(first, loaded), "[]");
        for (View view = VIEW_BRIEF; view < VIEW_KEPT; view++) {
            json_auto_t *shown = job_to_json(loaded, view);
            bool changed = true;
            g_autoptr(Job) again = job_revise(loaded, shown, &later, &changed, &error);
            assert_no_error(error);
            assert_false(changed);
        }
    }
}

static void a_refusal_names_the_field_and_the_cause(void **state) {
    static const char *const cases[][3] = {
        { "handler: h, retires: 1", "retires", "did you mean 'retries'" },
        { "handler: h, partition: 1", "partition", "unknown field" },
        { "every: 1s", "handler", "give one of" },
        { "handler: h, command: [x]", "command", "cannot go with 'handler'" },
        { "handler: h, cron: '* * * * *', every: 1s", "every", "cannot go with 'cron'" },
        { "handler: h, cron: '0 61 * * * ?'", "cron", "61" },
        { "handler: h, zone: Mars/Base", "zone", "Mars/Base" },
        { "handler: h, at: 2020-01-01", "at", "has passed" },
        { "handler: h, starts: 2028-01-01, ends: 2027-01-01", "ends", "before" },
        { "handler: h, timeout: 30", "timeout", "30" },
        { "handler: h, every: 0s", "every", "must be from 10ms" },
        { "handler: h, retries: -1", "retries", "from 0 to 1000" },
        { "handler: h, retries: 4294967297", "retries", "from 0 to 1000" },
        { "handler: h, retry_backoff: nan", "retry_backoff", "from 1 to 100" },
        { "handler: h, overlap: skipp", "overlap", "did you mean 'skip'" },
        { "handler: h, route: zzz", "route", "round-robin, first" },
        { "handler: h, alert_on: [failed, timed_out]", "alert_on[1]", "'timed-out'" },
        { "handler: h, params: '{{due-1x}}'", "params", "{{due-1x}}" },
        { "handler: h, params: {a: b}", "params", "quotes" },
        { "handler: \"a\\nb\"", "handler", "one line" },
        { "handler: h, dir: /x", "dir", "a handler job" },
        { "handler: h, then: [b, a/b]", "then", "twice" },
        { "handler: h, then: a/b/c", "then[0]", "not a name" },
        { "handler: h, route: first, shards: {count: 1}", "route", "cannot go with" },
        { "handler: h, shards: {count: 2, params: [a]}", "shards.params", "1 items for 2" },
        { "handler: h, shards: {params: '0=a', count: 0}", "shards.count", "from 1" },
        { "handler: h, shards: {count: 2, disabled: 2}", "shards.disabled", "from 0 to 1" },
        { "command: ls -l", "command", "must be a list" },
        { "command: []", "command", "no program" },
        { "command: [x], env: {A=B: c}", "env", "variable" },
        { "command: [x], env: {TOKEN: '********'}", "env.TOKEN", "no stored value" },
        { "command: [x], resources: {memory: 512}", "resources.memory", "from 1MB" },
        { "script: {language: shell}", "script.source", "required" },
        { "http: {url: 'file:///x'}", "http.url", "http://" },
        { "http: {url: 'http://ann:pw@h/'}", "http.url", "user or password" },
        { "http: {url: 'http://{{shard_param}}/'}", "http.url", "host" },
        { "http: {url: /, headers: {A: \"b\\r\\nC: d\"}}", "http.headers.A", "one line" },
        { "steps: [{job: x}], retries: 1", "retries", "a workflow" },
        { "steps: [{job: x}, {job: b/x}]", "steps[1]", "two steps" },
        { "steps: [{job: load}, {job: y, needs: laod}]", "steps[1].needs[0]", "'load'" },
        { "steps: [{job: w, needs: x}, {job: x, needs: y}, {job: y, needs: x}]", "steps",
          "x -> y" },
    };
    ReviseContext context = context_at(NOW_MS);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        bool changed;
        if (try_job(NULL, cases[i][0], &context, &changed, &error))
            fail_msg("accepted: %s", cases[i][0]);
        assert_string_equal(error_path(error), cases[i][1]);
        assert_contains(error_cause(error), cases[i][2]);
    }
}

static void what_is_omitted_is_kept(void **state) {
    g_autoptr(Job) first = revised(
        NULL, "id: 7, zone: Asia/Tokyo, paused: true, every: 1m, script: {source: x}", NOW_MS);
    g_autoptr(Job) second =
        revised(first, "every: 60s, script: {source: x}, retries: 1", NOW_MS + 5);
    assert_json(job_diff(first, second), "[{field: retries, before: 0, after: 1}]");
    assert_int_equal(second->version, 2);
    assert_int_equal(second->scheduled_ms, NOW_MS);
    assert_int_equal(second->spec->script->changed_ms, NOW_MS);

    g_autoptr(Job) third =
        revised(second, "every: 2m, script: {source: y}, paused: false", NOW_MS + 9);
    assert_int_equal(third->scheduled_ms, NOW_MS + 9);
    assert_int_equal(third->spec->script->changed_ms, NOW_MS + 9);
    assert_true(job_is_paused_at(third, NOW_MS + 8));
    assert_false(job_is_paused_at(third, NOW_MS + 9));
}

static void only_an_end_that_has_come_restarts_the_schedule(void **state) {
    g_autoptr(Job) first = revised(NULL, "handler: h, every: 1d, ends: 2027-02-02", NOW_MS);
    g_autoptr(Job) early = revised(first, "handler: h, every: 1d", NOW_MS + HOUR_MS);
    g_autoptr(Job) late = revised(first, "handler: h, every: 1d", NOW_MS + 9 * DAY_MS);
    assert_int_equal(early->scheduled_ms, NOW_MS);
    assert_int_equal(late->scheduled_ms, NOW_MS + 9 * DAY_MS);
}

static void an_import_gives_a_scripts_time_once(void **state) {
    g_autoptr(Job) first =
        revised(NULL, "script: {source: x, changed: '1970-01-01T00:00:05Z'}", NOW_MS);
    assert_int_equal(first->spec->script->changed_ms, 5000);
    g_autoptr(Job) second =
        revised(first, "script: {source: y, changed: '1970-01-01T00:00:05Z'}", NOW_MS);
    assert_int_equal(second->spec->script->changed_ms, NOW_MS);
}

static void a_changed_secret_shows_only_that_it_changed(void **state) {
    g_autoptr(Job) first = revised(NULL, "command: [x], env: {DB_PASSWORD: a, MODE: a}", NOW_MS);
    g_autoptr(Job) second = revised(first, "command: [x], env: {DB_PASSWORD: b}", NOW_MS);
    assert_json(job_diff(first, second),
                "[{field: env.DB_PASSWORD, before: '********', after: '********', secret: true},"
                " {field: env.MODE, before: a, after: null}]");
    assert_json(json_loads(job_task(second), 0, NULL),
                "{command: [x], env: {DB_PASSWORD: b}, output_limit: 10485760}");
}

static void initial_delay_moves_the_first_instant(void **state) {
    static const struct {
        const char *fields;
        int64_t first_ms;
    } cases[] = {
        { "handler: h, every: 1m", MINUTE_MS },
        { "handler: h, every: 1m, initial_delay: 5s", 5 * SECOND_MS },
        { "handler: h, every: 1h, initial_delay: 90m, starts: 2027-01-01", 2 * HOUR_MS },
        { "handler: h, cron: '* * * * *', initial_delay: 90s", 2 * MINUTE_MS },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Job) job = revised(NULL, cases[i].fields, NOW_MS);
        int64_t first_ms = 0;
        assert_true(schedule_next(job->schedule, NOW_MS, &first_ms));
        assert_int_equal(first_ms - NOW_MS, cases[i].first_ms);
    }
}

static void resuming_an_app_leaves_jobs_that_were_stopped(void **state) {
    ReviseContext context = context_at(NOW_MS);
    context.start_paused = true;
    bool changed;
    g_autoptr(Job) held = try_job(NULL, "handler: h", &context, &changed, NULL);
    g_autoptr(Job) stopped = try_job(NULL, "handler: h, paused: true", &context, &changed, NULL);
    PauseRequest request = { .now_ms = NOW_MS + 1, .at_ms = NOW_MS + HOUR_MS, .with_app = true };

    g_autoptr(Job) going = job_resume(held, &request, &changed, NULL);
    assert_true(changed);
    assert_true(job_is_paused_at(going, NOW_MS + HOUR_MS - 1));
    assert_false(job_is_paused_at(going, NOW_MS + HOUR_MS));

    g_autoptr(Job) paused_again = job_pause(stopped, &request, &changed, NULL);
    g_autoptr(Job) still = job_resume(paused_again, &request, &changed, NULL);
    assert_false(changed);
    assert_true(job_is_paused_at(still, NOW_MS + DAY_MS));
}

static void a_pause_to_come_can_be_cancelled_but_not_doubled(void **state) {
    g_autoptr(Job) job = revised(NULL, "handler: h", NOW_MS);
    bool changed;
    PauseRequest request = { .now_ms = NOW_MS, .at_ms = NOW_MS + 10 };
    g_autoptr(Job) soon = job_pause(job, &request, &changed, NULL);
    assert_false(job_is_paused_at(soon, NOW_MS + 9));
    assert_true(job_is_paused_at(soon, NOW_MS + 10));

    g_autoptr(Job) cancelled =
        job_resume(soon, &(PauseRequest){ .now_ms = NOW_MS }, &changed, NULL);
    assert_false(job_is_paused_at(cancelled, NOW_MS));
    assert_false(job_is_paused_at(cancelled, NOW_MS + 10));

    request.at_ms = NOW_MS + 20;
    g_autoptr(Job) window = job_resume(soon, &request, &changed, NULL);
    request.at_ms = NOW_MS + 30;
    g_autoptr(GError) error = NULL;
    assert_null(job_pause(window, &request, &changed, &error));
    assert_int_equal(error->code, BELFRY_ERROR_CONFLICT);
}

static void jobs_that_share_an_exclusive_handler_share_a_partition(void **state) {
    g_autoptr(Job) one = revised(NULL, "handler: h", NOW_MS);
    g_autoptr(Job) other = revised(NULL, "handler: h", NOW_MS);
    App app = { .name = "a" };
    job_place(one, 70, &app);
    assert_int_equal(one->partition, 6);
    app.exclusive = EXCLUSIVE_HANDLER;
    job_place(one, 1, &app);
    job_place(other, 2, &app);
    assert_int_equal(one->partition, other->partition);
}

/* a/1 then a/2, and so on; the last names *data, or nothing. */
static Job *chain_link(const char *name, void *data) {
    int64_t number = g_ascii_strtoll(name + 2, NULL, 10);
    json_auto_t *json =
        json_pack("{ss ss ss so?}", "app", "a", "name", name + 2, "handler", "h", "then",
                  number < 20000 ? json_sprintf("%d", (int)number + 1) : json_string(data));
    return job_from_json(json, NULL);
}

static void a_cycle_of_jobs_is_named_however_long_the_way_to_it(void **state) {
    g_autoptr(Job) job = revised(NULL, "steps: [{job: '1'}, {job: '5'}]", NOW_MS);
    const Job *jobs[] = { job };
    g_autoptr(GError) error = NULL;
    assert_true(job_check_cycles(jobs, 1, chain_link, NULL, &error));
    assert_false(job_check_cycles(jobs, 1, chain_link, "19999", &error));
    assert_contains(error->message, "cycle: a/19999 -> a/20000 -> a/19999");
}

static void shard_parameters_are_read_as_elastic_job_does(void **state) {
    static const char *const good[][2] = {
        { "", "['', '', '']" },
        { ",", "['', '', '']" },
        { " 0 = New York , 1=b", "[New York, b, '']" },
        { "0=a,", "[a, '', '']" },
        { "+1=a,02=b", "['', a, b]" },
        { "0=北京,1=上海,2=广州", "[北京, 上海, 广州]" },
    };
    static const char *const bad[] = { "0",     "0=",           "0=a=b",    "0==a",
                                       "0=a,b", ",0=a",         "0=a,,1=b", "0=a;1=b",
                                       " ",     "0=a, ",        "0=a，1=b", "x=a",
                                       "=a",    "2147483648=a", "0=a,0=b",  "-1=a",
                                       "99=b",  "0=YQ==" };
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
        assert_json(shard_params_parse(good[i][0], 3, NULL), good[i][1]);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        if (shard_params_parse(bad[i], 3, NULL))
            fail_msg("accepted: %s", bad[i]);
}

static void placeholders_are_escaped_for_where_they_land(void **state) {
    g_autoptr(Job) job = revised(
        NULL, "handler: h, zone: Europe/Berlin, shards: {count: 2, params: [x, 'a \"&{{shard}}']}",
        NOW_MS);
    /* 00:30 on 29 March 2027 in Berlin, after a day of 23 hours. */
    Run run = { .id = 9,
                .shard = 1,
                .shard_count = 2,
                .attempt = 3,
                .due_ms = INT64_C(1806273000000),
                .detail = "{\"needs\": {\"load\": \"a\\r\\nb\"}}" };
    static const struct {
        const char *text;
        Escape escape;
        const char *expected;
    } cases[] = {
        { "{{due}}", ESCAPE_NONE, "2027-03-28T22:30:00.000Z" },
        { "{{due-1d:%F %R}} {{due-24h:%F %R}}", ESCAPE_NONE, "2027-03-28 00:30 2027-03-27 23:30" },
        { "{{{ shard }}}/{{shard_count}} {{run_id}} {{attempt}}", ESCAPE_NONE, "{1}/2 9 3" },
        { "{{other}} {{dues}} {{", ESCAPE_NONE, "{{other}} {{dues}} {{" },
        { "/a b?{{shard_param}}", ESCAPE_URL, "/a b?a%20%22%26%7B%7Bshard%7D%7D" },
        { "\"{{shard_param}}{{needs.load}}\"", ESCAPE_JSON,
          "\"a \\\"&{{shard}}a\\u000d\\u000ab\"" },
        { "{{needs.load}}{{needs.none}}", ESCAPE_HEADER, "a  b" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = placeholders_expand(cases[i].text, job, &run, cases[i].escape);
        assert_string_equal(text, cases[i].expected);
    }
}

static void a_firing_is_as_its_worst_shard(void **state) {
    Run runs[] = { { .shard = 0, .attempt = 1, .state = RUN_LOST },
                   { .shard = 1, .attempt = 1, .state = RUN_SKIPPED },
                   { .shard = 0, .attempt = 2, .state = RUN_PENDING } };
    assert_int_equal(firing_outcome(runs, 2), RUN_LOST);
    assert_int_equal(firing_outcome(runs, 3), RUN_PENDING);
    runs[2].state = RUN_KILLED;
    assert_int_equal(firing_outcome(runs, 3), RUN_KILLED);
    runs[0].state = RUN_SUCCEEDED; /* A late result. */
    assert_int_equal(firing_outcome(runs, 3), RUN_SUCCEEDED);
    runs[1].state = RUN_FAILED;
    assert_int_equal(firing_outcome(runs, 3), RUN_FAILED);
}

static Job *loaded(const char *fields) {
    json_auto_t *stored = yaml(fields);
    return job_from_json(stored, NULL);
}

static void stored_jobs_share_what_is_equal_and_nothing_else(void **state) {
    Job *first = loaded("{app: a, name: x, id: 1, handler: h, cron: '0 2 * * *', then: [z]}");
    g_autoptr(Job) twin =
        loaded("{app: a, name: y, id: 2, handler: h, cron: '0 2 * * *', then: [z], params: p}");
    assert_ptr_equal(first->spec, twin->spec);
    assert_ptr_equal(first->schedule, twin->schedule);
    job_unref(first);
    assert_string_equal(twin->spec->then[0], "a/z");

    static const char *const others[] = {
        "{app: b, name: x, handler: h, cron: '0 3 * * *', then: [z]}",
        "{app: a, name: x, handler: h, cron: '0 2 * * *', then: [z], zone: '+01:00'}",
        "{app: a, name: x, handler: h, cron: '0 2 * * *', then: [z], ends: 2030-01-01}",
        "{app: a, name: x, handler: h, every: 1d, then: [z]}",
        "{app: a, name: x, handler: h, cron: '0 4 * * *', then: [z], resources: {cpu: 1}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(Job) other = loaded(others[i]);
        assert_ptr_not_equal(other->spec, twin->spec);
        assert_ptr_not_equal(other->schedule, twin->schedule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_filled_in_and_not_stored),
        cmocka_unit_test(every_view_reads_back_as_no_change),
        cmocka_unit_test(a_refusal_names_the_field_and_the_cause),
        cmocka_unit_test(stored_jobs_share_what_is_equal_and_nothing_else),
        cmocka_unit_test(what_is_omitted_is_kept),
        cmocka_unit_test(only_an_end_that_has_come_restarts_the_schedule),
        cmocka_unit_test(an_import_gives_a_scripts_time_once),
        cmocka_unit_test(a_changed_secret_shows_only_that_it_changed),
        cmocka_unit_test(many_crons_are_each_kept_once),
        cmocka_unit_test(initial_delay_moves_the_first_instant),
        cmocka_unit_test(resuming_an_app_leaves_jobs_that_were_stopped),
        cmocka_unit_test(a_pause_to_come_can_be_cancelled_but_not_doubled),
        cmocka_unit_test(jobs_that_share_an_exclusive_handler_share_a_partition),
        cmocka_unit_test(a_cycle_of_jobs_is_named_however_long_the_way_to_it),
        cmocka_unit_test(shard_parameters_are_read_as_elastic_job_does),
        cmocka_unit_test(placeholders_are_escaped_for_where_they_land),
        cmocka_unit_test(a_firing_is_as_its_worst_shard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
