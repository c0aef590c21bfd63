#include "import/xxl_tables.h"

#include <mysql.h>
#include <string.h>

#include "import/draft.h"
#include "model/file/job_file.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL, mysql_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MYSQL_RES, mysql_free_result)

enum {
    CONNECT_TIMEOUT_S = 10,
    READ_TIMEOUT_S = 60
};

static const struct {
    const char *key, *query;
} tables[] = {
    { "groups", "SELECT * FROM xxl_job_group ORDER BY id" },
    { "jobs", "SELECT * FROM xxl_job_info ORDER BY id" },
    { "registry", "SELECT registry_key, registry_value FROM xxl_job_registry ORDER BY id" },
    { "log", "SELECT MAX(id) AS id FROM xxl_job_log" },
    { "users", "SELECT username, password, role, permission FROM xxl_job_user ORDER BY id" },
};

static bool refuse(MYSQL *database, GError **error) {
    return error_set(error, BELFRY_ERROR_FAILED, "cannot read the XXL-JOB database: %s",
                     mysql_error(database));
}

/* The JDBC URL of the old centre's settings will do, so other parameters are ignored. */
static void set_tls(MYSQL *database, GHashTable *parameters) {
    const char *authority = g_hash_table_lookup(parameters, "ssl-ca");
    my_bool wanted = authority || g_strcmp0(g_hash_table_lookup(parameters, "useSSL"), "true") == 0;
    mysql_options(database, MYSQL_OPT_SSL_ENFORCE, &wanted);
    mysql_options(database, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &wanted);
    if (authority)
        mysql_options(database, MYSQL_OPT_SSL_CA, authority);
}

static bool connect_to(MYSQL *database, const XxlImport *options, GError **error) {
    const char *url = options->url + (g_str_has_prefix(options->url, "jdbc:") ? 5 : 0);
    g_autoptr(GUri) uri =
        g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *query = uri && g_uri_get_query(uri) ? g_uri_get_query(uri) : "";
    g_autoptr(GHashTable) parameters = g_uri_parse_params(query, -1, "&", 0, NULL);
    if (!uri || !parameters || !g_str_equal(g_uri_get_scheme(uri), "mysql") || !g_uri_get_host(uri))
        return error_set(error, BELFRY_ERROR_INVALID,
                         "the database is given as mysql://USER:PASSWORD@HOST:PORT/DATABASE, with "
                         "any @, / or # of the password percent-encoded");
    mysql_options(database, MYSQL_OPT_PROTOCOL, &(unsigned){ MYSQL_PROTOCOL_TCP });
    mysql_options(database, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){ CONNECT_TIMEOUT_S });
    mysql_options(database, MYSQL_OPT_READ_TIMEOUT, &(unsigned){ READ_TIMEOUT_S });
    mysql_options(database, MYSQL_OPT_LOCAL_INFILE, &(unsigned){ 0 });
    mysql_options(database, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_tls(database, parameters);
    const char *password = g_uri_get_password(uri) ? g_uri_get_password(uri) : options->password;
    const char *name = strlen(g_uri_get_path(uri)) > 1 ? g_uri_get_path(uri) + 1 : "xxl_job";
    return mysql_real_connect(database, g_uri_get_host(uri), g_uri_get_user(uri), password, name,
                              MAX(g_uri_get_port(uri), 0), NULL, 0) ||
           refuse(database, error);
}

/* job_desc is jobDesc in a form. */
static char *form_key(const char *column) {
    GString *key = g_string_new(NULL);
    for (const char *at = column; *at; at++) {
        bool starts_word = *at == '_' && at[1];
        g_string_append_c(key, starts_word ? g_ascii_toupper(*++at) : g_ascii_tolower(*at));
    }
    return g_string_free(key, false);
}

static json_t *read_row(MYSQL_RES *result, MYSQL_ROW values) {
    json_t *row = json_object();
    const unsigned long *lengths = mysql_fetch_lengths(result);
    for (unsigned i = 0; i < mysql_num_fields(result); i++) {
        g_autofree char *key = form_key(mysql_fetch_field_direct(result, i)->name);
        g_autofree char *text = g_utf8_make_valid(values[i] ? values[i] : "", (gssize)lengths[i]);
        json_object_set_new(row, key, json_string(text));
    }
    return row;
}

static bool read_rows(MYSQL *database, const char *query, json_t *rows, GError **error) {
    g_autoptr(MYSQL_RES) result = mysql_query(database, query) ? NULL : mysql_use_result(database);
    if (!result)
        return refuse(database, error);
    for (MYSQL_ROW values; (values = mysql_fetch_row(result));) {
        if (json_array_size(rows) == JOB_FILE_ENTRIES_MAX)
            return error_set(error, BELFRY_ERROR_LIMIT, "'%s' gives more than %d rows", query,
                             JOB_FILE_ENTRIES_MAX);
        json_array_append_new(rows, read_row(result, values));
    }
    return mysql_errno(database) == 0 || refuse(database, error);
}

json_t *xxl_tables_read(const XxlImport *options, GError **error) {
    g_autoptr(MYSQL) database = mysql_init(NULL);
    if (!connect_to(database, options, error))
        return NULL;
    if (mysql_query(database, "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT")) {
        refuse(database, error);
        return NULL;
    }
    json_auto_t *all = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        json_t *rows = json_array();
        json_object_set_new(all, tables[i].key, rows);
        bool wanted = options->users || !g_str_equal(tables[i].key, "users");
        if (wanted && !read_rows(database, tables[i].query, rows, error))
            return NULL;
    }
    return g_steal_pointer(&all);
}
