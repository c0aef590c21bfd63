#include "database.h"

static void row_free(void *row) {
    run_clear(&((Row *)row)->run);
    g_free(row);
}

static void state_free(void *state) {
    job_state_clear(state);
    g_free(state);
}

Database *database_new(World *world) {
    Database *database = g_new(Database, 1);
    *database = (Database){
        .world = world,
        .apps = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref),
        .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref),
        .rows = g_hash_table_new_full(NULL, NULL, NULL, row_free),
        .open_rows = g_hash_table_new(NULL, NULL),
        .delayed_runs = g_hash_table_new(NULL, NULL),
        .keys = firing_key_array_new(),
        .states = g_hash_table_new_full(NULL, NULL, NULL, state_free),
        .mail = mail_array_new(),
        .serials = g_hash_table_new(g_str_hash, g_str_equal),
        .nodes = g_array_new(false, false, sizeof(NodeRecord)),
        .heartbeats = g_ptr_array_new(),
    };
    return database;
}

void database_free(Database *database) {
    g_ptr_array_unref(database->heartbeats);
    g_array_unref(database->nodes);
    g_hash_table_unref(database->serials);
    g_array_unref(database->mail);
    g_hash_table_unref(database->states);
    g_array_unref(database->keys);
    g_hash_table_unref(database->delayed_runs);
    g_hash_table_unref(database->open_rows);
    g_hash_table_unref(database->rows);
    g_ptr_array_unref(database->jobs);
    g_ptr_array_unref(database->apps);
    g_free(database);
}

static Row *find_row(const Database *database, int64_t run_id) {
    return g_hash_table_lookup(database->rows, id_key(run_id));
}

static void write_run(Database *database, const RunChange *change) {
    void *key = id_key(change->run.id);
    Row *row = find_row(database, change->run.id);
    if (!row) {
        row = g_new0(Row, 1);
        g_hash_table_insert(database->rows, key, row);
        database->firing_count += change->run.id == change->run.firing && !change->run.count;
    }
    run_clear(&row->run);
    row->run = run_copy(&change->run);
    row->place = change->place;
    if (row->place == PLACE_DELAYED)
        g_hash_table_insert(database->delayed_runs, key, &row->run);
    else
        g_hash_table_remove(database->delayed_runs, key);
    if (row->place == PLACE_OPEN)
        g_hash_table_insert(database->open_rows, key, row);
    else
        g_hash_table_remove(database->open_rows, key);
}

static void link_run(Database *database, const RunChange *change) {
    Row *row = find_row(database, change->run.id), *first = find_row(database, row->run.firing);
    if (first && first != row && change->was_place == PLACE_NOWHERE) {
        row->next = first->next;
        first->next = row;
    }
}

static void delete_run(Database *database, const Run *run) {
    for (Row *row = find_row(database, run->firing); row && row->next; row = row->next)
        if (row->next->run.id == run->id)
            row->next = row->next->next;
    g_hash_table_remove(database->open_rows, id_key(run->id));
    g_hash_table_remove(database->rows, id_key(run->id));
}

static void write_runs(Database *database, const Batch *batch) {
    const RunChange *changes = (const RunChange *)batch->runs->data;
    for (guint i = 0; i < batch->runs->len; i++) {
        if (!partition_in(batch->partitions, run_id_partition(changes[i].run.id)))
            world_violate(database->world, changes[i].run.id, "store: a write is not fenced");
        promises_check_change(database->world, &changes[i]);
        if (changes[i].place == PLACE_NOWHERE)
            delete_run(database, &changes[i].run);
        else
            write_run(database, &changes[i]);
    }
    for (guint i = 0; i < batch->runs->len; i++)
        if (changes[i].place != PLACE_NOWHERE)
            link_run(database, &changes[i]);
}

static void write_mail(Database *database, const Batch *batch) {
    for (guint i = 0; i < batch->applied_mail->len; i++) {
        int64_t key = g_array_index(batch->applied_mail, int64_t, i);
        for (guint k = 0; k < database->mail->len; k++)
            if (g_array_index(database->mail, Mail, k).key == key)
                g_array_remove_index(database->mail, k);
    }
    for (guint i = 0; i < batch->mail->len; i++) {
        const Mail *mail = &g_array_index(batch->mail, Mail, i);
        Mail copy = { ++database->mail_key, mail->kind, mail->partition, g_strdup(mail->to),
                      g_strdup(mail->body) };
        g_array_append_val(database->mail, copy);
    }
}

void database_commit(Database *database, const Batch *batch, const Fence *fence, GError **error) {
    if (g_hash_table_lookup(database->serials, fence->node) == id_key(fence->serial))
        return;
    for (int i = 0; i < PARTITION_COUNT; i++) {
        if (partition_in(batch->partitions, i) && fence->epochs[i] != database->epochs[i]) {
            error_set(error, BELFRY_ERROR_FENCED, "another node has taken over a partition");
            return;
        }
    }
    g_hash_table_insert(database->serials, (char *)fence->node, id_key(fence->serial));
    database->high_tick = MAX(database->high_tick, batch->high_tick);
    write_runs(database, batch);
    database_write_keys(database, batch);
    for (guint i = 0; i < batch->states->len; i++) {
        JobState *state = g_memdup2(&g_array_index(batch->states, JobState, i), sizeof *state);
        state->detail = state->detail ? g_ref_string_acquire(state->detail) : NULL;
        g_hash_table_insert(database->states, id_key(state->job_id), state);
    }
    write_mail(database, batch);
}

static int by_id(const void *a, const void *b) {
    const Run *left = a, *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

static int by_pointed_id(const void *a, const void *b) {
    return by_id(*(const Run *const *)a, *(const Run *const *)b);
}

static void append_copy(GArray *runs, const Row *row) {
    Run copy = run_copy(&row->run);
    g_array_append_val(runs, copy);
}

static bool is_wanted_record(const Batch *batch, const Row *row) {
    const Run *run = &row->run;
    return row->place == PLACE_HISTORY &&
           run_id_tick(run->id) >= run_tick_at(batch->records_after_ms - MINUTE_MS) &&
           partition_in(batch->records_of, run_id_partition(run->id)) &&
           (run->cause == CAUSE_BACKFILL ? run->due_ms : run->due_until_ms) >
               batch->records_after_ms;
}

GArray *database_recall(const Database *database, const Batch *batch) {
    GArray *runs = run_array_new();
    g_autoptr(GHashTable) firings = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < batch->recalls->len; i++) {
        const Row *row = find_row(database, g_array_index(batch->recalls, int64_t, i));
        if (row)
            g_hash_table_add(firings, id_key(row->run.firing));
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, database->rows);
    for (void *row; batch->records_of && g_hash_table_iter_next(&iterator, NULL, &row);)
        if (is_wanted_record(batch, row))
            g_hash_table_add(firings, id_key(((const Row *)row)->run.firing));
    g_hash_table_iter_init(&iterator, firings);
    for (void *firing; g_hash_table_iter_next(&iterator, &firing, NULL);)
        for (const Row *row = g_hash_table_lookup(database->rows, firing); row; row = row->next)
            append_copy(runs, row);
    g_array_sort(runs, by_id);
    for (guint i = 0; i < batch->draws->len; i++)
        database_draw(database, &g_array_index(batch->draws, DelayedDraw, i), runs);
    return runs;
}

GArray *database_read_mail(const Database *database, PartitionSet partitions, GStrv addressees) {
    GArray *found = mail_array_new();
    for (guint i = 0; i < database->mail->len && found->len < STORE_MAIL_MAX; i++) {
        Mail mail = g_array_index(database->mail, Mail, i);
        if (mail.partition >= 0 ? !partition_in(partitions, mail.partition)
                                : !g_strv_contains((const char *const *)addressees, mail.to))
            continue;
        mail.to = g_strdup(mail.to);
        mail.body = g_strdup(mail.body);
        g_array_append_val(found, mail);
    }
    return found;
}

Takeover *database_read_takeover(const Database *database, PartitionSet partitions) {
    Takeover *takeover = takeover_new();
    takeover->partitions = partitions;
    takeover->high_tick = database->high_tick;
    for (guint i = 0; i < database->jobs->len; i++) {
        Job *job = database->jobs->pdata[i];
        if (!partition_in(partitions, job->partition))
            continue;
        g_ptr_array_add(takeover->jobs, job_ref(job));
        const JobState *stored = g_hash_table_lookup(database->states, id_key(job->id));
        if (!stored)
            continue;
        JobState state = *stored;
        state.detail = state.detail ? g_ref_string_acquire(state.detail) : NULL;
        g_array_append_val(takeover->states, state);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, database->open_rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        if (partition_in(partitions, run_id_partition(((const Row *)row)->run.id)))
            append_copy(takeover->runs, row);
    g_array_sort(takeover->runs, by_id);
    database_survey(database, partitions, takeover->delays);
    return takeover;
}

GPtrArray *database_runs(const Database *database) {
    GPtrArray *runs = g_ptr_array_sized_new(g_hash_table_size(database->rows));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, database->rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        g_ptr_array_add(runs, &((Row *)row)->run);
    g_ptr_array_sort(runs, by_pointed_id);
    return runs;
}
