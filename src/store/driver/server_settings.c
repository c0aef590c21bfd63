#include "store/driver/server_settings.h"

#include "store/sql/sql.h"

#define LOSES_COMMITS "the database can lose commits in a crash, and runs may then repeat: "
#define LOSES_IN_FAILOVER "a failover can lose commits, and runs may then repeat: "
#define IS_DAMAGED "a power cut can damage the database: "
#define SEVERAL_PRIMARIES "the database may have several primaries, between which no lock holds: "
#define USE_ONE_PRIMARY "Make sure that all nodes reach the same server."
#define RAISE_PACKET "Set max_allowed_packet = 16M or more, and restart the nodes."
#define FEW_CONNECTIONS                                                                            \
    {                                                                                              \
        STORE_FLAW_MINOR, "max_connections is under 40, and a node may use 30",                    \
            "Raise max_connections."                                                               \
    }

/* A fact that the server lacks passes no test. */
typedef struct {
    const char *fact;
    enum {
        IS,
        IS_NOT,
        IS_UNDER
    } relation;
    const char *value;
} Test;

typedef struct {
    Test tests[3]; /* The flaw is there if all that are given pass. */
    StoreFlaw flaw;
} Rule;

/* Each query gives names and values, as texts. */
static const char *const postgres_facts[] = {
    "SELECT name, setting FROM pg_settings"
    " UNION ALL SELECT 'standbys', CAST(COUNT(*) AS TEXT) FROM pg_stat_replication"
    " UNION ALL SELECT 'unlogged_tables', CAST(COUNT(*) AS TEXT) FROM pg_class"
    " WHERE relpersistence = 'u' AND relkind = 'r' AND pg_table_is_visible(oid)",
    NULL,
};

/* Belfry's own sessions turn synchronous_commit = off into on. */
static const Rule postgres_rules[] = {
    { { { "fsync", IS, "off" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "fsync is off", "Set fsync = on." } },
    { { { "unlogged_tables", IS_NOT, "0" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "it has UNLOGGED tables",
        "Run ALTER TABLE ... SET LOGGED on each of Belfry's." } },
    { { { "full_page_writes", IS, "off" } },
      { STORE_FLAW_MINOR, IS_DAMAGED "full_page_writes is off",
        "Set full_page_writes = on, unless the file system never writes half a page." } },
    { { { "synchronous_standby_names", IS_NOT, "" }, { "synchronous_commit", IS, "local" } },
      { STORE_FLAW_GRAVE, LOSES_IN_FAILOVER "synchronous_commit is local",
        "Set synchronous_commit = on, at least for Belfry's account." } },
    { { { "synchronous_standby_names", IS_NOT, "" }, { "synchronous_commit", IS, "remote_write" } },
      { STORE_FLAW_MINOR, LOSES_IN_FAILOVER "synchronous_commit is remote_write",
        "Set synchronous_commit = on, or a power cut that hits both servers loses them." } },
    { { { "synchronous_standby_names", IS_NOT, "" },
        { "synchronous_commit", IS_NOT, "local" },
        { "standbys", IS, "0" } },
      { STORE_FLAW_GRAVE, "no synchronous standby is connected, so nothing can be stored",
        "Bring the standby back, or empty synchronous_standby_names to go on without it." } },
    { { { "synchronous_standby_names", IS, "" }, { "standbys", IS_NOT, "0" } },
      { STORE_FLAW_MINOR, LOSES_IN_FAILOVER "synchronous_standby_names names no standby",
        "Name there each standby that may be promoted." } },
    { { { "server_encoding", IS_NOT, "UTF8" }, { "server_encoding", IS_NOT, "SQL_ASCII" } },
      { STORE_FLAW_GRAVE, "the database cannot hold all text: its encoding is not UTF8",
        "Restore a backup into a database with ENCODING 'UTF8'." } },
    { { { "max_connections", IS_UNDER, "40" } }, FEW_CONNECTIONS },
};

static const char *const mysql_facts[] = {
    "SHOW GLOBAL VARIABLES",
    "SHOW GLOBAL STATUS",
    "SELECT 'other_engines', CONCAT(COUNT(*)) FROM information_schema.tables"
    " WHERE table_schema = DATABASE() AND engine <> 'InnoDB'",
    NULL,
};

/* MySQL 8 says `source` where MariaDB says `master`. */
#define REPLICA_AWAY(role, fact, value)                                                            \
    {                                                                                              \
        { { "rpl_semi_sync_" role "_enabled", IS, "ON" },                                          \
          { "rpl_semi_sync_" role "_" fact, IS, value } },                                         \
        {                                                                                          \
            STORE_FLAW_GRAVE,                                                                      \
                "the semi-synchronous replica is away or behind, so no commit is safe from a "     \
                "failover",                                                                        \
                "Bring the replica back, or set rpl_semi_sync_" role                               \
                "_enabled = OFF to go on without "                                                 \
                "it."                                                                              \
        }                                                                                          \
    }

static const Rule mysql_rules[] = {
    { { { "innodb_flush_log_at_trx_commit", IS_NOT, "1" },
        { "innodb_flush_log_at_trx_commit", IS_NOT, "3" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "innodb_flush_log_at_trx_commit is not 1",
        "Set innodb_flush_log_at_trx_commit = 1." } },
    { { { "log_bin", IS, "ON" }, { "sync_binlog", IS_NOT, "1" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "the binary log is on, and sync_binlog is not 1",
        "Set sync_binlog = 1." } },
    { { { "innodb_flush_method", IS, "nosync" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "innodb_flush_method is nosync",
        "Leave innodb_flush_method at its default." } },
    { { { "other_engines", IS_NOT, "0" } },
      { STORE_FLAW_GRAVE, LOSES_COMMITS "it has tables that are not InnoDB",
        "Run ALTER TABLE ... ENGINE = InnoDB on each of Belfry's." } },
    { { { "innodb_doublewrite", IS, "OFF" } },
      { STORE_FLAW_MINOR, IS_DAMAGED "innodb_doublewrite is off",
        "Set innodb_doublewrite = ON, unless the file system never writes half a page." } },
    { { { "log_bin", IS, "ON" }, { "binlog_format", IS, "STATEMENT" } },
      { STORE_FLAW_GRAVE, "the database refuses Belfry's writes: binlog_format is STATEMENT",
        "Set binlog_format = ROW." } },
    { { { "max_allowed_packet", IS_UNDER, "1048576" } },
      { STORE_FLAW_GRAVE, "max_allowed_packet is under 1M, so results and output can be lost",
        RAISE_PACKET } },
    { { { "max_allowed_packet", IS_UNDER, "16777216" } },
      { STORE_FLAW_MINOR, "max_allowed_packet is under 16M, so the largest jobs are refused",
        RAISE_PACKET } },
    REPLICA_AWAY("master", "status", "OFF"),
    REPLICA_AWAY("master", "clients", "0"),
    REPLICA_AWAY("source", "status", "OFF"),
    REPLICA_AWAY("source", "clients", "0"),
    { { { "slaves_connected", IS_NOT, "0" }, { "rpl_semi_sync_master_enabled", IS, "OFF" } },
      { STORE_FLAW_MINOR, LOSES_IN_FAILOVER "rpl_semi_sync_master_enabled is off",
        "Switch it on, if a replica may be promoted." } },
    { { { "wsrep_on", IS, "ON" } },
      { STORE_FLAW_MINOR, SEVERAL_PRIMARIES "wsrep_on is on", USE_ONE_PRIMARY } },
    { { { "group_replication_single_primary_mode", IS, "OFF" } },
      { STORE_FLAW_MINOR, SEVERAL_PRIMARIES "group_replication_single_primary_mode is off",
        USE_ONE_PRIMARY } },
    { { { "max_connections", IS_UNDER, "40" } }, FEW_CONNECTIONS },
};

static GHashTable *read_facts(Store *store, const char *const *queries, GError **error) {
    g_autoptr(GHashTable) facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (; *queries; queries++) {
        g_autoptr(SqlRows) rows = sql_query(store, *queries, SQL_NO_ARGS, error);
        if (!rows)
            return NULL;
        while (sql_next(rows))
            g_hash_table_insert(facts, g_ascii_strdown(sql_text_at(rows, 0), -1),
                                g_strdup(sql_text_at(rows, 1)));
    }
    return g_steal_pointer(&facts);
}

static bool passes(const Test *test, GHashTable *facts) {
    const char *value = g_hash_table_lookup(facts, test->fact);
    if (value && test->relation == IS_UNDER)
        return g_ascii_strtoll(value, NULL, 10) < g_ascii_strtoll(test->value, NULL, 10);
    return value && g_str_equal(value, test->value) == (test->relation == IS);
}

static bool applies(const Rule *rule, GHashTable *facts) {
    for (size_t i = 0; i < G_N_ELEMENTS(rule->tests) && rule->tests[i].fact; i++)
        if (!passes(&rule->tests[i], facts))
            return false;
    return true;
}

/* Rules that give the same advice stand together, the gravest first, and only that one is told. */
static bool review(Store *store, const char *const *queries, const Rule *rules, size_t count,
                   GArray *flaws, GError **error) {
    g_autoptr(GHashTable) facts = read_facts(store, queries, error);
    const char *advised = "";
    for (const Rule *rule = rules; facts && rule < rules + count; rule++)
        if (applies(rule, facts) && !g_str_equal(rule->flaw.advice, advised)) {
            g_array_append_vals(flaws, &rule->flaw, 1);
            advised = rule->flaw.advice;
        }
    return facts;
}

bool postgres_review(Store *store, GArray *flaws, GError **error) {
    return review(store, postgres_facts, postgres_rules, G_N_ELEMENTS(postgres_rules), flaws,
                  error);
}

bool mysql_review(Store *store, GArray *flaws, GError **error) {
    return review(store, mysql_facts, mysql_rules, G_N_ELEMENTS(mysql_rules), flaws, error);
}
