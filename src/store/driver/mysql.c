/* mysql.c: MySQL and MariaDB, through Connector/C. Values are spelled into the text, since only
 * then can deferred statements, and the many rows of a write, travel in one packet. */
#include <errmsg.h>
#include <mysqld_error.h>

#include "model/text/size.h"
#include "store/driver/drivers.h"
#include "store/driver/mysql_connect.h"
#include "store/driver/server_settings.h"
#include "store/driver/socket.h"
#include "store/sql/spell.h"

enum {
    PACKET_BYTES = 1 << 20, /* Rows and deferred statements are gathered up to this. */
    PACKET_FRAME_BYTES = 16,
    SEMI_SYNC_KNOWN_US = G_USEC_PER_SEC,
    /* MySQL's own codes, which Connector/C's header lacks. */
    MYSQL_ERROR_QUERY_TIMEOUT = 3024,
    MYSQL_ERROR_CHECK_VIOLATED = 3819,
    MYSQL_ERROR_CLIENT_IDLE = 4031,
};

typedef struct {
    const MysqlUrl *url;
    MYSQL *client;
    GString *unsent;   /* Statements, each ending in a semicolon. */
    size_t packet_max; /* The session's max_allowed_packet. Past it, the server hangs up. */
    int64_t limit_s;   /* The time limit for a statement, as last told to the server. */
    bool is_semi_sync;
    int64_t semi_sync_known_until_us;
} Connection;

static void *server_open(const StoreConfig *config, GError **error) {
    MysqlUrl *url = mysql_url_parse(config->url, error);
    if (!url)
        return NULL;
    if (!url->password)
        url->password = g_strdup(config->password);
    return url;
}

static void server_close(void *site) {
    mysql_url_free(site);
}

static BelfryError classify(MYSQL *client, bool *out_broken) {
    unsigned code = mysql_errno(client);
    const char *state = mysql_sqlstate(client);
    switch (code) {
    case ER_NO_SUCH_THREAD:
        return BELFRY_ERROR_NOT_FOUND;
    case MYSQL_ERROR_CHECK_VIOLATED:
    case ER_TOO_BIG_ROWSIZE:
        return BELFRY_ERROR_INVALID;
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK: /* The server has rolled back: what follows must not commit alone. */
    case ER_QUERY_INTERRUPTED:
    case ER_STATEMENT_TIMEOUT:
    case MYSQL_ERROR_QUERY_TIMEOUT:
    case MYSQL_ERROR_CLIENT_IDLE:
    case ER_DISK_FULL:
    case ER_RECORD_FILE_FULL:
    case ER_GET_ERRNO:
    case ER_ERROR_DURING_COMMIT:
    case ER_CONNECTION_KILLED:
    case ER_OPTION_PREVENTS_STATEMENT: /* The server has become a replica. */
    case ER_READ_ONLY_MODE:
        *out_broken = true;
        return BELFRY_ERROR_UNAVAILABLE;
    default:
        break;
    }
    if (g_str_has_prefix(state, "22") || g_str_has_prefix(state, "23"))
        return BELFRY_ERROR_INVALID;
    *out_broken = g_str_has_prefix(state, "08") || (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
                  (code >= CER_MIN_ERROR && code <= CER_MAX_ERROR);
    return *out_broken ? BELFRY_ERROR_UNAVAILABLE : BELFRY_ERROR_FAILED;
}

static bool fail(MYSQL *client, SqlCall *call, GError **error) {
    if (mysql_errno(client) == ER_DUP_ENTRY) /* The server's message quotes the value. */
        return error_set(error, BELFRY_ERROR_CONFLICT, "store: duplicate key");
    return error_set(error, classify(client, &call->broken), "store: %s",
                     mysql_client_failure(client));
}

static void read_rows(MYSQL_RES *result, SqlRows *rows) {
    unsigned width = mysql_num_fields(result);
    const MYSQL_FIELD *fields = mysql_fetch_fields(result);
    sql_rows_start(rows, (int)width);
    for (MYSQL_ROW row = NULL; (row = mysql_fetch_row(result));) {
        const unsigned long *lengths = mysql_fetch_lengths(result);
        for (unsigned i = 0; i < width; i++)
            if (!row[i])
                sql_rows_add(rows, sql_text(NULL));
            else if (IS_NUM(fields[i].type))
                sql_rows_add(rows, sql_int(g_ascii_strtoll(row[i], NULL, 10)));
            else
                sql_rows_add(rows, sql_blob(row[i], lengths[i]));
    }
}

/* Sends the first `size` bytes of what is unsent. The server stops at the first statement that
 * fails. The last result is the call's. */
static bool flush(Connection *connection, size_t size, SqlCall *call, GError **error) {
    MYSQL *client = connection->client;
    mysql_client_set_deadline(call->deadline_ms);
    int status = mysql_real_query(client, connection->unsent->str, size - 1);
    g_string_erase(connection->unsent, 0, (gssize)size);
    for (; status == 0; status = mysql_next_result(client)) {
        MYSQL_RES *result = mysql_store_result(client);
        if (!result && mysql_field_count(client) > 0)
            break;
        bool is_last = !mysql_more_results(client);
        if (result && is_last && call->rows)
            read_rows(result, call->rows);
        mysql_free_result(result);
        call->changed = (int64_t)mysql_affected_rows(client);
        call->serial = (int64_t)mysql_insert_id(client);
        if (is_last)
            return true;
    }
    g_string_truncate(connection->unsent, 0);
    return fail(client, call, error);
}

static bool fits(const Connection *connection, size_t size) {
    return size + PACKET_FRAME_BYTES <= connection->packet_max;
}

static bool refuse_size(const Connection *connection, size_t size, GError **error) {
    g_autofree char *limit = size_format((int64_t)connection->packet_max);
    return error_set(error, BELFRY_ERROR_INVALID,
                     "store: a statement of %zu bytes is too large for the database, whose "
                     "max_allowed_packet is %s; raise that, and restart the nodes",
                     size, limit);
}

/* Ends the statement that begins at `start` of what is unsent, and sends it unless it may wait. */
static bool end_statement(Connection *connection, size_t start, SqlCall *call, GError **error) {
    GString *unsent = g_string_append_c(connection->unsent, ';');
    size_t size = unsent->len - start;
    if (!fits(connection, size)) {
        g_string_truncate(unsent, start);
        return refuse_size(connection, size, error);
    }
    if (!fits(connection, unsent->len) && !flush(connection, start, call, error))
        return false;
    return (call->deferred && unsent->len < PACKET_BYTES) ||
           flush(connection, unsent->len, call, error);
}

static void spell_text(GString *out, const SqlValue *value, MYSQL *client) {
    size_t start = g_string_append_c(out, '\'')->len;
    g_string_set_size(out, start + 2 * value->number + 1);
    size_t length = mysql_real_escape_string(client, out->str + start, value->data, value->number);
    g_string_truncate(out, start + length);
    g_string_append_c(out, '\'');
}

/* A blob is sent as raw bytes: in hexadecimal, or with Connector/C's escapes, a row of the run
 * index would outgrow a packet of 1 MB. The session is in UTF-8, where neither a quote nor a
 * backslash can be part of another character. */
static void spell_blob(GString *out, const SqlValue *value) {
    const char *bytes = value->data;
    g_string_append(out, "_binary'");
    for (int64_t i = 0; i < value->number; i++) {
        if (bytes[i] == '\'' || bytes[i] == '\\')
            g_string_append_c(out, bytes[i]);
        g_string_append_c(out, bytes[i]);
    }
    g_string_append_c(out, '\'');
}

static void spell_value(GString *out, const SqlValue *value, size_t index, void *client) {
    (void)index;
    switch (value->kind) {
    case SQL_VALUE_NULL:
        g_string_append(out, "NULL");
        break;
    case SQL_VALUE_INT:
        sql_spell_numbers(out, &value->number, 1);
        break;
    case SQL_VALUE_TEXT:
        spell_text(out, value, client);
        break;
    case SQL_VALUE_BLOB:
        spell_blob(out, value);
        break;
    case SQL_VALUE_LIST:
        g_string_append(out, value->number > 0 ? "IN (" : "IN (NULL");
        sql_spell_numbers(out, value->data, value->number);
        g_string_append_c(out, ')');
        break;
    }
}

static bool run(void *data, SqlCall *call, GError **error) {
    Connection *connection = data;
    size_t start = connection->unsent->len;
    sql_spell_arguments(connection->unsent, call->text, call->args, spell_value,
                        connection->client);
    return end_statement(connection, start, call, error);
}

static void spell_on_duplicate(GString *text, const SqlInsert *insert) {
    const char *key = insert->table->columns[0].name;
    if (insert->how != SQL_INSERT)
        g_string_append(text, " ON DUPLICATE KEY UPDATE ");
    if (insert->how == SQL_UPSERT)
        sql_spell_merge(text, insert, &(UpsertWords){ "VALUES(", ")", "GREATEST" });
    if (insert->how == SQL_INSERT_IF_ABSENT) /* INSERT IGNORE would hide other errors too. */
        g_string_append_printf(text, "%s = %s", key, key);
}

static void spell_row(GString *text, const SqlValue *values, size_t width, MYSQL *client) {
    for (size_t column = 0; column < width; column++) {
        g_string_append_c(text, column == 0 ? '(' : ',');
        spell_value(text, &values[column], 0, client);
    }
    g_string_append_c(text, ')');
}

/* Each statement takes as many rows as fit in a packet, and at least one. */
static bool insert_rows(void *data, const SqlInsert *insert, SqlCall *call, GError **error) {
    Connection *connection = data;
    GString *text = connection->unsent;
    g_autoptr(GString) ending = g_string_new(NULL);
    spell_on_duplicate(ending, insert);
    for (size_t next = 0; next < call->args.count;) {
        size_t start = text->len;
        sql_spell_target(g_string_append(text, "INSERT INTO "), insert);
        for (size_t first = next; next < call->args.count; next += insert->width) {
            size_t without_row = text->len;
            g_string_append(text, next == first ? "VALUES " : ",");
            spell_row(text, &call->args.values[next], insert->width, connection->client);
            size_t size = text->len - start + ending->len + 1;
            if (next > first && (size > PACKET_BYTES || !fits(connection, size))) {
                g_string_truncate(text, without_row);
                break;
            }
        }
        g_string_append(text, ending->str);
        if (!end_statement(connection, start, call, error))
            return false;
    }
    return true;
}

/* Whether a SHOW statement lists a value of semi-synchronous replication on the primary's side. */
static bool shows(const SqlRows *row, const char *suffix, const char *value) {
    const char *name = sql_text_at(row, 0);
    return (strstr(name, "_master_") || strstr(name, "_source_")) &&
           g_str_has_suffix(name, suffix) && g_strcmp0(sql_text_at(row, 1), value) == 0;
}

/* The variable is read with SHOW, since MySQL has it only with its plugin, and under two names. */
static bool learn_semi_sync(Connection *connection, SqlCall *call, GError **error) {
    if (g_get_monotonic_time() < connection->semi_sync_known_until_us)
        return true;
    g_autoptr(SqlRows) rows = call->rows = sql_rows_new();
    call->text = "SHOW GLOBAL VARIABLES LIKE 'rpl_semi_sync_%_enabled'";
    if (!run(connection, call, error))
        return false;
    connection->is_semi_sync = false;
    while (sql_next(rows))
        connection->is_semi_sync |= shows(rows, "_enabled", "ON");
    connection->semi_sync_known_until_us = g_get_monotonic_time() + SEMI_SYNC_KNOWN_US;
    return true;
}

/* A primary that has waited too long for its replica commits alone, and tells no client. Its status
 * is ON again only once the replica has caught up, so ON after a commit vouches for that commit. */
static bool confirm(void *data, SqlCall *call, GError **error) {
    Connection *connection = data;
    if (connection->url->needs_replica && !learn_semi_sync(connection, call, error))
        return false;
    if (!connection->is_semi_sync)
        return true;
    g_autoptr(SqlRows) rows = call->rows = sql_rows_new();
    call->text = "SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%'";
    if (!run(connection, call, error))
        return false;
    while (sql_next(rows))
        if (shows(rows, "_status", "OFF") || shows(rows, "_clients", "0"))
            return error_set(error, BELFRY_ERROR_UNAVAILABLE,
                             ONLY_LOCAL "its semi-synchronous replica is away or behind; to go on "
                                        "without it, add semisync=prefer to the store's URL");
    return true;
}

/* The server gives up soon after the client does, so that abandoned statements do not pile up. Each
 * of the two marked settings is a comment to the server that lacks it. */
static bool set_limit(Connection *connection, int64_t deadline_ms, GError **error) {
    int64_t limit_s = deadline_ms / 1000 + 1;
    if (connection->limit_s == limit_s)
        return true;
    connection->limit_s = limit_s;
    SqlValue limit = sql_int(limit_s);
    SqlCall call = { .text = "SET innodb_lock_wait_timeout = ?, lock_wait_timeout = ?"
                             " /*M! , max_statement_time = ? */"
                             " /*!50708 , max_execution_time = ? * 1000 */",
                     .args = SQL_ARGS(limit, limit, limit, limit),
                     .deadline_ms = deadline_ms };
    return run(connection, &call, error);
}

static bool refresh(void *data, int64_t deadline_ms) {
    Connection *connection = data;
    return !socket_has_ended(mysql_get_socket(connection->client)) &&
           set_limit(connection, deadline_ms, NULL);
}

static void disconnect(void *data) {
    Connection *connection = data;
    mysql_client_close(connection->client);
    g_string_free(connection->unsent, TRUE);
    g_free(connection);
}

/* The named locks tell whose connection this is, and which, and need no privilege. */
static const char session_settings[] =
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;"
    "SET NAMES utf8mb4, autocommit = 1, time_zone = '+00:00',"
    " sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO'"
    " /*M! , idle_transaction_timeout = 60 */;"
    "DO GET_LOCK(CONCAT(?, ' ', CONNECTION_ID()), 0), GET_LOCK(CONCAT(?, '#', ?), 0);"
    "SELECT @@max_allowed_packet";

static void *connect_to(void *site, const ConnectOptions *options, GError **error) {
    int64_t deadline_ms = options->deadline_ms;
    MYSQL *client = mysql_client_open(site, deadline_ms, error);
    if (!client)
        return NULL;
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .url = site, .client = client, .unsent = g_string_new(NULL), .packet_max = PACKET_BYTES
    };
    g_autoptr(SqlRows) rows = sql_rows_new();
    SqlCall call = { .text = session_settings,
                     .args = SQL_ARGS(sql_text(options->node), sql_text(options->node),
                                      sql_int(options->mark)),
                     .deadline_ms = deadline_ms,
                     .rows = rows };
    if (run(connection, &call, error) && set_limit(connection, deadline_ms, error)) {
        if (sql_next(rows))
            connection->packet_max = sql_int_at(rows, 0);
        return connection;
    }
    disconnect(connection);
    return NULL;
}

static bool end_connections(Store *store, const char *node, int32_t mark, GError **error) {
    g_autoptr(GArray) ids = sql_query_ints(
        store,
        "SELECT id FROM information_schema.processlist"
        " WHERE db = DATABASE() AND id = IS_USED_LOCK(IF(? = 0, CONCAT(?, ' ', id), CONCAT(?, '#', "
        "?)))",
        SQL_ARGS(sql_int(mark), sql_text(node), sql_text(node), sql_int(mark)), error);
    for (guint i = 0; ids && i < ids->len; i++) {
        g_autoptr(GError) failure = NULL;
        if (!sql_exec(store, "KILL ?", SQL_ARGS(sql_int(g_array_index(ids, int64_t, i))),
                      &failure) &&
            failure->code != BELFRY_ERROR_NOT_FOUND) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return ids;
}

static const char *table_options(const SqlTable *table) {
    (void)table;
    return " ENGINE = InnoDB, ROW_FORMAT = DYNAMIC, CHARSET = utf8mb4, COLLATE = utf8mb4_bin";
}

const Driver mysql_driver = {
    .name = "mysql",
    .shared = true,
    .types = { [SQL_INT] = "BIGINT NOT NULL",
               [SQL_SERIAL] = "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY",
               [SQL_NAME] = ("VARBINARY(" G_STRINGIFY(SQL_NAME_MAX) ")"),
               [SQL_TEXT] = "LONGTEXT",
               [SQL_BLOB] = "LONGBLOB" },
    .indexes_inline = true,
    .table_options = table_options,
    .now_query = "SELECT CAST(FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000) AS SIGNED)",
    .read_only_query = "SELECT CONCAT(@@read_only) NOT IN ('0', 'OFF')",
    .lock_schema = "SELECT GET_LOCK(LEFT(CONCAT('belfry ', DATABASE()), 64), 3600)",
    .begin = "START TRANSACTION",
    .begin_snapshot =
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY",
    .open = server_open,
    .close = server_close,
    .connect = connect_to,
    .disconnect = disconnect,
    .refresh = refresh,
    .run = run,
    .insert = insert_rows,
    .confirm = confirm,
    .review = mysql_review,
    .end_connections = end_connections,
};
