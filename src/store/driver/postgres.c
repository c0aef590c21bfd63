/* postgres.c: PostgreSQL, through libpq. A connection is in pipeline mode, so deferred
 * statements travel with the next one that is waited for. Values are binary. The rows of a write go
 * as one array for each column or, if they are many and new, by COPY. */
#include <libpq-fe.h>
#include <poll.h>

#include "store/driver/drivers.h"
#include "store/driver/postgres_values.h"
#include "store/driver/server_settings.h"
#include "store/driver/socket.h"
#include "store/sql/spell.h"

enum {
    STATEMENTS_MAX = 256,
    COPY_ROWS_MIN = 100, /* From here on, what COPY saves is worth its three round trips. */
    IDLE_IN_TRANSACTION_MS = 60000,
};

typedef struct {
    char *url, *password;
} Server;

typedef struct {
    PGconn *client;
    GHashTable *statements; /* Text to the name that it was prepared under. */
    unsigned named;
    /* For each command that awaits its result: the text that it prepares, or NULL. */
    GQueue awaited;
    int64_t statement_timeout_ms;
    bool standby_given_up; /* The latest commit did not wait for the synchronous standby. */
} Connection;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

static char *application_of(const char *node, int32_t mark) {
    return mark ? g_strdup_printf("belfry %s %d.", node, mark)
                : g_strdup_printf("belfry %s ", node);
}

static void *server_open(const StoreConfig *config, GError **error) {
    PQconninfoOption *options = PQconninfoParse(config->url, NULL);
    if (!options) { /* libpq's own message may quote the password. */
        error_set(error, BELFRY_ERROR_INVALID,
                  "the store's URL is malformed, or has an option that libpq does not know; write "
                  "postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE");
        return NULL;
    }
    PQconninfoFree(options);
    Server *server = g_new(Server, 1);
    *server = (Server){ g_strdup(config->url), g_strdup(config->password) };
    return server;
}

static void server_close(void *site) {
    Server *server = site;
    g_free(server->url);
    g_free(server->password);
    g_free(server);
}

static bool fail_client(const PGconn *client, GError **error) {
    const char *message = PQerrorMessage(client);
    return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: %.*s", (int)strcspn(message, "\n"),
                     message);
}

/* What an error means, by the start of its SQLSTATE. The first match counts. */
static const struct {
    const char *state;
    BelfryError code;
    bool reconnect;
} failures[] = {
    { "23505", BELFRY_ERROR_CONFLICT, false },
    { "22", BELFRY_ERROR_INVALID, false },
    { "23", BELFRY_ERROR_INVALID, false },
    { "54", BELFRY_ERROR_INVALID, false },
    { "40", BELFRY_ERROR_UNAVAILABLE, false },    /* A deadlock. */
    { "53", BELFRY_ERROR_UNAVAILABLE, false },    /* A full disk. */
    { "55", BELFRY_ERROR_UNAVAILABLE, false },    /* A lock. */
    { "57014", BELFRY_ERROR_UNAVAILABLE, false }, /* The deadline. */
    { "08", BELFRY_ERROR_UNAVAILABLE, true },
    { "25006", BELFRY_ERROR_UNAVAILABLE, true }, /* The server has become a standby. */
    { "25P03", BELFRY_ERROR_UNAVAILABLE, true },
    { "57", BELFRY_ERROR_UNAVAILABLE, true },
    { "58", BELFRY_ERROR_UNAVAILABLE, true },
    { "", BELFRY_ERROR_FAILED, false },
};

static void fail_result(const PGconn *client, const PGresult *result, SqlCall *call,
                        GError **error) {
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!state) {
        call->broken = true;
        fail_client(client, error);
        return;
    }
    size_t i = 0;
    while (!g_str_has_prefix(state, failures[i].state))
        i++;
    call->broken = failures[i].reconnect;
    error_set(error, failures[i].code, "store: %s",
              PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
}

/* Sends what is buffered, until a result can be taken without blocking. */
static bool await_result(PGconn *client, int64_t until_us, GError **error) {
    while (PQisBusy(client)) {
        int unsent = PQflush(client);
        if (unsent < 0)
            return fail_client(client, error);
        if (!PQisBusy(client))
            break;
        if (!socket_await(PQsocket(client), unsent ? POLLIN | POLLOUT : POLLIN, until_us))
            return error_set(error, BELFRY_ERROR_UNAVAILABLE, "store: no answer in time");
        if (!PQconsumeInput(client))
            return fail_client(client, error);
    }
    return true;
}

static void take_result(Connection *connection, PGresult *result, SqlCall *call, GError **failure) {
    g_autofree char *prepared = g_queue_pop_head(&connection->awaited);
    ExecStatusType status = PQresultStatus(result);
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
        if (prepared)
            g_hash_table_remove(connection->statements, prepared);
        if (!*failure)
            fail_result(connection->client, result, call, failure);
    } else if (g_queue_is_empty(&connection->awaited)) {
        call->changed = g_ascii_strtoll(PQcmdTuples(result), NULL, 10);
        if (call->rows)
            postgres_read_rows(result, call->rows);
    }
}

/* Waits for everything that was sent. The last result is the call's. */
static bool collect(Connection *connection, SqlCall *call, GError **error) {
    PGconn *client = connection->client;
    int64_t until_us = g_get_monotonic_time() + call->deadline_ms * 1000;
    g_autoptr(GError) failure = NULL;
    bool synced = false;
    call->broken = !PQpipelineSync(client);
    while (!synced && !call->broken) {
        if (PQstatus(client) != CONNECTION_OK ||
            !await_result(client, until_us, failure ? NULL : &failure)) {
            call->broken = true;
            break;
        }
        g_autoptr(PGresult) result = PQgetResult(client); /* NULL after each command's. */
        synced = result && PQresultStatus(result) == PGRES_PIPELINE_SYNC;
        if (result && !synced)
            take_result(connection, result, call, &failure);
    }
    if (!failure)
        return synced || fail_client(client, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static void spell_argument(GString *out, const SqlValue *value, size_t index, void *data) {
    (void)data;
    g_string_append_printf(out, value->kind == SQL_VALUE_LIST ? "= ANY($%zu)" : "$%zu", index + 1);
}

/* The name of the statement, which is prepared on the way if need be; NULL if sending failed. */
static const char *prepare(Connection *connection, const char *text, SqlArgs args,
                           const PostgresValues *values) {
    char *name = g_hash_table_lookup(connection->statements, text);
    if (name)
        return name;
    if (g_hash_table_size(connection->statements) < STATEMENTS_MAX) {
        name = g_strdup_printf("s%u", connection->named++);
        g_hash_table_insert(connection->statements, g_strdup(text), name);
    }
    const char *used = name ? name : "";
    g_autoptr(GString) spelled = g_string_new(NULL);
    sql_spell_arguments(spelled, text, args, spell_argument, NULL);
    g_queue_push_tail(&connection->awaited, g_strdup(text));
    bool sent = PQsendPrepare(connection->client, used, spelled->str, values->count, values->types);
    return sent ? used : NULL;
}

static bool send_and_collect(Connection *connection, const char *text, SqlArgs placeholders,
                             const PostgresValues *values, SqlCall *call, GError **error) {
    const char *name = prepare(connection, text, placeholders, values);
    g_queue_push_tail(&connection->awaited, NULL);
    if (!name || !PQsendQueryPrepared(connection->client, name, values->count, values->bytes,
                                      values->lengths, values->formats, 1)) {
        call->broken = true;
        return fail_client(connection->client, error);
    }
    return call->deferred || collect(connection, call, error);
}

static bool run(void *connection, SqlCall *call, GError **error) {
    g_auto(PostgresValues) values = postgres_values(call->args);
    return send_and_collect(connection, call->text, call->args, &values, call, error);
}

/* Takes results until the command has no more, and sends `rows` when the server asks for them. */
static bool feed_copy(PGconn *client, const GString *rows, SqlCall *call, GError **error) {
    int64_t until_us = g_get_monotonic_time() + call->deadline_ms * 1000;
    bool failed = false;
    while (await_result(client, until_us, failed ? NULL : error)) {
        g_autoptr(PGresult) result = PQgetResult(client);
        if (!result)
            return !failed;
        if (PQresultStatus(result) == PGRES_COPY_IN) {
            if (PQputCopyData(client, rows->str, (int)rows->len) == 1 &&
                PQputCopyEnd(client, NULL) == 1)
                continue;
            fail_client(client, error);
            break;
        }
        if (PQresultStatus(result) != PGRES_COMMAND_OK && !failed) {
            fail_result(client, result, call, error);
            failed = true;
        }
    }
    call->broken = true;
    return false;
}

/* COPY fills a page and logs it once, where INSERT logs each row. A pipeline cannot carry it. */
static bool copy_rows(Connection *connection, const SqlInsert *insert, SqlCall *call,
                      GError **error) {
    PGconn *client = connection->client;
    g_autoptr(GString) rows = postgres_copy_rows(insert, call->args);
    g_autoptr(GString) text = g_string_new("COPY ");
    sql_spell_target(text, insert);
    g_string_append(text, "FROM STDIN (FORMAT binary)");
    if (!collect(connection, call, error))
        return false;
    if (!PQexitPipelineMode(client) || !PQsendQuery(client, text->str)) {
        call->broken = true;
        return fail_client(client, error);
    }
    bool done = feed_copy(client, rows, call, error);
    if (call->broken || PQenterPipelineMode(client))
        return done;
    call->broken = true;
    return fail_client(client, done ? error : NULL);
}

static bool insert_rows(void *connection, const SqlInsert *insert, SqlCall *call, GError **error) {
    if (insert->how == SQL_INSERT && call->args.count >= COPY_ROWS_MIN * insert->width)
        return copy_rows(connection, insert, call, error);
    g_autoptr(GString) text = g_string_sized_new(1024);
    sql_spell_target(g_string_append(text, "INSERT INTO "), insert);
    /* In the select list the arrays are read in step; in FROM, each would be copied first. */
    for (size_t i = 0; i < insert->width; i++)
        g_string_append_printf(text, "%s unnest($%zu)", i == 0 ? "SELECT" : ",", i + 1);
    sql_spell_on_conflict(text, insert, "GREATEST");
    g_autoptr(SqlRows) serial = insert->wants_serial ? sql_rows_new() : NULL;
    if (serial)
        g_string_append_printf(text, " RETURNING %s", insert->table->columns[0].name);
    call->rows = serial;
    g_auto(PostgresValues) values = postgres_columns(insert, call->args);
    bool done = send_and_collect(connection, text->str, SQL_NO_ARGS, &values, call, error);
    if (done && serial && sql_next(serial))
        call->serial = sql_int_at(serial, 0);
    call->rows = NULL;
    return done;
}

/* The server gives up when the client does, so that no abandoned statement goes on waiting. */
static bool refresh(void *data, int64_t deadline_ms) {
    Connection *connection = data;
    if (socket_has_ended(PQsocket(connection->client)))
        return false;
    if (connection->statement_timeout_ms == deadline_ms)
        return true;
    connection->statement_timeout_ms = deadline_ms;
    SqlCall call = { .text = "SELECT set_config('statement_timeout', CAST(? AS TEXT), false)",
                     .args = SQL_ARGS(sql_int(MIN(deadline_ms, INT_MAX))),
                     .deadline_ms = deadline_ms };
    return run(connection, &call, NULL);
}

static void disconnect(void *data) {
    Connection *connection = data;
    PQfinish(connection->client);
    g_hash_table_unref(connection->statements);
    g_queue_clear_full(&connection->awaited, g_free);
    g_free(connection);
}

/* A commit whose wait for the standby is cancelled succeeds, with a warning. That has no code of
 * its own, and its text may be translated, so it is known by where it comes from. */
static void take_notice(void *data, const PGresult *notice) {
    Connection *connection = data;
    connection->standby_given_up |=
        g_strcmp0(PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION), "SyncRepWaitForLSN") == 0;
    g_debug("store: %s", PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY));
}

static bool confirm(void *data, SqlCall *call, GError **error) {
    (void)call;
    Connection *connection = data;
    if (!connection->standby_given_up)
        return true;
    connection->standby_given_up = false;
    return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                     ONLY_LOCAL "the wait for its synchronous standby was cancelled");
}

/* Tables such as open_runs swing between empty and large faster than statistics follow, and a plan
 * made for an empty table would go on scanning all of it. */
static const char session_settings[] =
    "SELECT set_config('enable_seqscan', 'off', false), set_config('jit', 'off', false),"
    " set_config('idle_in_transaction_session_timeout', CAST(? AS TEXT), false),"
    " set_config('statement_timeout', CAST(? AS TEXT), false),"
    " set_config('default_transaction_isolation', 'read committed', false),"
    " set_config('client_min_messages', 'warning', false),"
    " set_config('synchronous_commit',"
    "            replace(current_setting('synchronous_commit'), 'off', 'on'), false)";

static PGconn *open_client(const Server *server, const char *application, int64_t deadline_ms) {
    g_autofree char *timeout = g_strdup_printf("%d", (int)CLAMP(deadline_ms / 1000, 2, 60));
    /* The URL overrides what stands before it. */
    const char *const options[][2] = {
        { "connect_timeout", timeout },   { "keepalives_idle", "10" },
        { "keepalives_interval", "2" },   { "keepalives_count", "3" },
        { "password", server->password }, { "dbname", server->url },
        { "client_encoding", "UTF8" },    { "application_name", application },
    };
    const char *keys[G_N_ELEMENTS(options) + 1] = { 0 }, *values[G_N_ELEMENTS(options) + 1] = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        keys[i] = options[i][0];
        values[i] = options[i][1];
    }
    return PQconnectdbParams(keys, values, true);
}

static void *connect_to(void *site, const ConnectOptions *options, GError **error) {
    int64_t deadline_ms = options->deadline_ms;
    g_autofree char *application = application_of(options->node, options->mark);
    Connection *connection = g_new(Connection, 1);
    PGconn *client = open_client(site, application, deadline_ms);
    *connection = (Connection){
        .client = client,
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .statement_timeout_ms = deadline_ms,
    };
    PQsetNoticeReceiver(client, take_notice, connection);
    SqlCall call = {
        .text = session_settings,
        .args = SQL_ARGS(sql_int(IDLE_IN_TRANSACTION_MS), sql_int(MIN(deadline_ms, INT_MAX))),
        .deadline_ms = deadline_ms,
    };
    if (PQstatus(client) != CONNECTION_OK || PQsetnonblocking(client, true) != 0 ||
        !PQenterPipelineMode(client))
        fail_client(client, error);
    else if (run(connection, &call, error))
        return connection;
    disconnect(connection);
    return NULL;
}

static bool end_connections(Store *store, const char *node, int32_t mark, GError **error) {
    g_autofree char *application = application_of(node, mark);
    return sql_exec(store,
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    " WHERE starts_with(application_name, ?) AND datname = current_database()",
                    SQL_ARGS(sql_text(application)), error);
}

/* A row's new version needs no new index entry if it fits in the same page. A batch may rewrite
 * every row of a page, so over half is left free. */
static const char *table_options(const SqlTable *table) {
    return table->is_rewritten ? " WITH (fillfactor = 45)" : "";
}

const Driver postgres_driver = {
    .name = "postgres",
    .shared = true,
    .types = { [SQL_INT] = "BIGINT NOT NULL",
               [SQL_SERIAL] = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
               [SQL_NAME] = "TEXT COLLATE \"C\"",
               [SQL_TEXT] = "TEXT",
               [SQL_BLOB] = "BYTEA" },
    .table_options = table_options,
    .now_query = "SELECT CAST(floor(extract(epoch FROM clock_timestamp()) * 1000) AS BIGINT)",
    .read_only_query = "SELECT current_setting('transaction_read_only') = 'on'",
    .lock_schema = "SELECT 1 FROM pg_advisory_lock(hashtext('belfry'))",
    .reset_serial = "SELECT setval(pg_get_serial_sequence(?, ?), ?)",
    .begin = "BEGIN",
    .begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    .open = server_open,
    .close = server_close,
    .connect = connect_to,
    .disconnect = disconnect,
    .refresh = refresh,
    .run = run,
    .insert = insert_rows,
    .confirm = confirm,
    .review = postgres_review,
    .end_connections = end_connections,
};
