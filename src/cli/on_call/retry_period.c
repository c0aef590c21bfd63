/* `run retry` for all the runs of a period. */
#include "cli/on_call/on_call.h"

static char *action_text(const json_t *item) {
    json_int_t count = json_integer_value(value_at(item, "count"));
    if (value_at(item, "error"))
        return g_strconcat("refused: ", string_at(item, "error"), NULL);
    if (value_at(item, "new_run"))
        return g_strdup_printf("retry as run %lld", json_integer_value(value_at(item, "new_run")));
    if (!value_at(item, "due_until"))
        return g_strdup("retry");
    g_autofree char *last = local_time(string_at(item, "due_until"));
    return count == 1 ? g_strdup("backfill")
                      : g_strdup_printf("backfill %lld instants, up to %s", count, last);
}

static const Column columns[] = {
    { "RUN", .path = "run" },          { "JOB", .path = "job" },
    { "DUE", "due", .is_time = true }, { "STATE", .path = "state" },
    { "ACTION", .text = action_text }, { 0 },
};

static void add_reply(json_t *whole, const json_t *reply) {
    json_t *sums = value_at(whole, "left_out");
    const char *cause;
    json_t *count;
    json_array_extend(value_at(whole, "items"), value_at(reply, "items"));
    json_object_foreach(value_at(reply, "left_out"), cause, count)
        json_object_set_new(sums, cause,
                            json_integer(json_integer_value(json_object_get(sums, cause)) +
                                         json_integer_value(count)));
}

static json_int_t count_done(const json_t *items, const char *action) {
    json_int_t count = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (!value_at(item, "error") && g_str_equal(string_at(item, "action"), action))
            count += json_integer_value(value_at(item, "count"));
    }
    return count;
}

static void print_summary(const json_t *whole, bool dry_run) {
    static const char *const causes[] = {
        "succeeded", "have since succeeded",
        "open",      "are running again, or wait to",
        "repeated",  "have since been tried by another firing",
        "step",      "are steps of a workflow that has ended; retrying that goes on from them",
        "cancelled", "were cancelled before they started",
        "paused",    "are of paused jobs; name one with --job",
        "removed",   "are of removed jobs",
        "resident",  "are of resident jobs",
        "trimmed",   "are older than what retention has kept whole",
        NULL,
    };
    const json_t *items = value_at(whole, "items");
    print_line("%s: %lld; instants %s: %lld", dry_run ? "runs to retry" : "runs retried",
               count_done(items, "retry"), dry_run ? "to backfill" : "queued for backfill",
               count_done(items, "backfill"));
    const char *cause;
    json_t *count;
    json_object_foreach(value_at(whole, "left_out"), cause, count) {
        const char *text = pairs_find((Pairs)causes, cause);
        print_line("left out: %lld that %s", json_integer_value(count), text ? text : cause);
    }
    if (dry_run)
        print_line("nothing was started: this is a dry run");
}

static json_t *make_request(const Cli *cli) {
    json_t *body = cli_flags_object(cli, NAMES("app", "job"));
    if (cli_flag(cli, "state")) {
        g_autofree char *states = value_text(cli_flag_values(cli, "state"));
        json_object_set_new(body, "state", json_string(states));
    }
    json_object_set_new(body, "dry_run", json_boolean(cli_flag(cli, "dry-run")));
    rest_query_times(cli, body);
    return body;
}

bool cli_retry_period(Cli *cli, GError **error) {
    if (!cli_flag(cli, "since"))
        return cli_misuse(cli, error, "run retry needs a run's ID, or --since");
    json_auto_t *body = make_request(cli);
    json_auto_t *whole = json_pack("{s[] s{}}", "items", "left_out");
    Table table = { .columns = columns };
    do {
        json_auto_t *reply = rest_post(cli, "/runs/retry", body, error);
        if (!reply) {
            if (g_error_matches(*error, BELFRY_ERROR, BELFRY_ERROR_UNAVAILABLE))
                g_prefix_error(error, "some runs may remain, and it is safe to try again: ");
            return false;
        }
        add_reply(whole, reply);
        if (!cli->json)
            table_add(&table, value_at(reply, "items"));
        json_t *next = value_at(reply, "next");
        json_object_set(body, "cursor", next ? next : json_null());
    } while (json_is_string(value_at(body, "cursor")));
    if (cli->json)
        print_json(whole);
    else
        print_summary(whole, cli_flag(cli, "dry-run"));
    size_t refused = 0;
    for (size_t i = 0; i < json_array_size(value_at(whole, "items")); i++)
        refused += value_at(json_array_get(value_at(whole, "items"), i), "error") != NULL;
    return refused == 0 || error_set(error, BELFRY_ERROR_CONFLICT, "refused: %zu", refused);
}
