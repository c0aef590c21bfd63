/* edit_remove.c: removes definitions. A tombstone tells owners that an app or a job has gone. */
#include "store/definitions/edit.h"
#include "store/definitions/stored_row.h"

static bool add_tombstone(Edit *edit, DefinitionKind kind, int64_t id, const char *name,
                          GError **error) {
    return sql_write(edit->store, &tombstones_table, SQL_UPSERT,
                     SQL_ARGS(sql_int(kind), sql_int(id), sql_text(name), sql_int(edit->revision)),
                     error);
}

static bool retire_app(Edit *edit, int64_t id, const char *name, GError **error) {
    g_auto(GStrv) jobs =
        sql_query_texts(edit->store, "SELECT name FROM jobs WHERE app_id = ? LIMIT 1",
                        SQL_ARGS(sql_int(id)), error);
    if (jobs && jobs[0])
        return error_set(error, BELFRY_ERROR_CONFLICT, "the app '%s' still has jobs, such as '%s'",
                         name, jobs[0]);
    return jobs && add_tombstone(edit, DEFINITION_APP, id, name, error);
}

/* The job's state stays: its owner may still write it, so upkeep deletes it later. */
static bool remove_job(Edit *edit, const char *name, GError **error) {
    Store *store = edit->store;
    int64_t id = 0;
    if (!sql_query_int(store, "SELECT id FROM jobs WHERE name = ?", SQL_ARGS(sql_text(name)), &id,
                       error))
        return false;
    if (id == 0)
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no job '%s'", name);
    edit->changed = edit->changed_targets = true;
    SqlArgs key = SQL_ARGS(sql_int(id));
    return sql_exec(store, "DELETE FROM jobs WHERE id = ?", key, error) &&
           sql_exec(store, "DELETE FROM job_versions WHERE job_id = ?", key, error) &&
           sql_exec(store, "DELETE FROM job_references WHERE job_id = ?", key, error) &&
           add_tombstone(edit, DEFINITION_JOB, id, name, error);
}

bool edit_remove(Edit *edit, DefinitionKind kind, const char *name, GError **error) {
    if (kind == DEFINITION_JOB)
        return remove_job(edit, name, error);
    SqlArgs key = SQL_ARGS(sql_int(kind), sql_text(name));
    g_autoptr(SqlRows) rows = sql_query(
        edit->store, "SELECT id FROM definitions WHERE kind = ? AND name = ?", key, error);
    if (!rows)
        return false;
    if (!sql_next(rows))
        return error_set(error, BELFRY_ERROR_NOT_FOUND, "there is no %s '%s'",
                         definition_kind_name(kind), name);
    if (kind == DEFINITION_APP && !retire_app(edit, sql_int_at(rows, 0), name, error))
        return false;
    edit->changed = true;
    edit->changed_calendars |= kind == DEFINITION_CALENDAR;
    return sql_exec(edit->store, "DELETE FROM definitions WHERE kind = ? AND name = ?", key, error);
}
