#include "world.h"

static void row_free(void *row) {
    run_clear(&((Row *)row)->run);
    g_free(row);
}

static void state_free(void *state) {
    job_state_clear(state);
    g_free(state);
}

static void job_unref_if_any(void *job) {
    if (job)
        job_unref(job);
}

void store_open(World *world) {
    world->apps = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    world->jobs = g_ptr_array_new_with_free_func(job_unref_if_any);
    world->calendars =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)calendar_unref);
    world->rows = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, row_free);
    world->open_rows = g_hash_table_new(g_int64_hash, g_int64_equal);
    world->firings = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
                                           (GDestroyNotify)g_ptr_array_unref);
    world->states = g_hash_table_new_full(NULL, NULL, NULL, state_free);
    world->mail = mail_array_new();
    world->notices = g_array_new(false, false, sizeof(Notice));
}

void store_close(World *world) {
    g_queue_clear_full(&world->deliveries, g_rc_box_release);
    g_array_unref(world->notices);
    g_array_unref(world->mail);
    g_hash_table_unref(world->states);
    g_hash_table_unref(world->firings);
    g_hash_table_unref(world->open_rows);
    g_hash_table_unref(world->rows);
    g_hash_table_unref(world->calendars);
    g_ptr_array_unref(world->jobs);
    g_ptr_array_unref(world->apps);
}

static GPtrArray *rows_of_firing(const World *world, int64_t firing) {
    GPtrArray *rows = g_hash_table_lookup(world->firings, &firing);
    if (!rows) {
        rows = g_ptr_array_new();
        g_hash_table_insert(world->firings, g_memdup2(&firing, sizeof firing), rows);
    }
    return rows;
}

static void apply_run(World *world, const RunChange *change) {
    Row *row = g_hash_table_lookup(world->rows, &change->run.id);
    promises_check_change(world, row, change);
    world->run_writes++;
    g_hash_table_remove(world->open_rows, &change->run.id);
    if (change->place == PLACE_NOWHERE) {
        g_hash_table_remove(world->firings, &change->run.firing);
        g_hash_table_remove(world->rows, &change->run.id);
        return;
    }
    bool is_new = !row;
    if (is_new)
        row = g_new0(Row, 1);
    run_clear(&row->run);
    *row = (Row){ run_copy(&change->run), change->place };
    if (is_new) {
        g_hash_table_insert(world->rows, &row->run.id, row);
        g_ptr_array_add(rows_of_firing(world, row->run.firing), row);
    }
    if (row->place == PLACE_OPEN)
        g_hash_table_insert(world->open_rows, &row->run.id, row);
}

static void check_firing_is_whole(World *world, const RunChange *change) {
    const GPtrArray *rows = g_hash_table_lookup(world->firings, &change->run.firing);
    for (guint i = 0; rows && change->run.id == change->run.firing && i < rows->len; i++)
        if (((const Row *)rows->pdata[i])->place != change->place)
            world_violate(world, "store: firing %" G_GINT64_FORMAT " is in two places",
                          change->run.firing);
}

static void delete_mail(World *world, int64_t key) {
    for (guint i = 0; i < world->mail->len; i++) {
        if (g_array_index(world->mail, Mail, i).key == key) {
            g_array_remove_index(world->mail, i);
            return;
        }
    }
    world_violate(world, "3: a letter was applied twice");
}

void store_apply(World *world, const Batch *batch) {
    world->high_tick = MAX(world->high_tick, batch->high_tick);
    for (guint i = 0; i < batch->runs->len; i++) {
        const RunChange *change = &g_array_index(batch->runs, RunChange, i);
        if (!partition_in(batch->partitions, run_id_partition(change->run.id)))
            world_violate(world, "store: a write is not fenced");
        apply_run(world, change);
    }
    for (guint i = 0; i < batch->runs->len; i++)
        check_firing_is_whole(world, &g_array_index(batch->runs, RunChange, i));
    for (guint i = 0; i < batch->states->len; i++) {
        JobState *state = g_memdup2(&g_array_index(batch->states, JobState, i), sizeof *state);
        state->detail = state->detail ? g_ref_string_acquire(state->detail) : NULL;
        g_hash_table_insert(world->states, GINT_TO_POINTER(state->job_id), state);
        world->state_writes++;
    }
    g_array_append_vals(world->notices, batch->notices->data, batch->notices->len);
    for (guint i = 0; i < batch->applied_mail->len; i++)
        delete_mail(world, g_array_index(batch->applied_mail, int64_t, i));
    for (guint i = 0; i < batch->mail->len; i++) {
        Mail mail = g_array_index(batch->mail, Mail, i);
        mail.key = ++world->mail_key;
        mail.body = g_strdup(mail.body);
        /* Letters may overtake each other. */
        g_array_insert_val(world->mail, world_chance(world, 0.3) ? 0 : world->mail->len, mail);
    }
}

static void append_copy(GArray *runs, const Row *row) {
    Run copy = run_copy(&row->run);
    g_array_append_val(runs, copy);
}

static int compare_ids(const void *a, const void *b) {
    const Run *left = a;
    const Run *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

GArray *store_recalled(const World *world, const Batch *batch) {
    const GArray *run_ids = batch->recalls;
    GArray *runs = run_array_new();
    for (guint i = 0; i < run_ids->len; i++) {
        const Run *run = stored_run(world, g_array_index(run_ids, int64_t, i));
        const GPtrArray *rows = run ? rows_of_firing(world, run->firing) : NULL;
        for (guint k = 0; rows && k < rows->len; k++)
            append_copy(runs, rows->pdata[k]);
    }
    int64_t from_tick = run_tick_at(batch->records_after_ms - MINUTE_MS);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->rows);
    for (void *value; batch->records_of && g_hash_table_iter_next(&iterator, NULL, &value);) {
        const Row *row = value;
        if (row->place == PLACE_HISTORY && run_id_tick(row->run.id) >= from_tick &&
            partition_in(batch->records_of, run_id_partition(row->run.id)) &&
            (row->run.cause == CAUSE_BACKFILL ? row->run.due_ms : row->run.due_until_ms) >
                batch->records_after_ms)
            append_copy(runs, row);
    }
    g_array_sort(runs, compare_ids);
    return runs;
}

Takeover *store_takeover(const World *world, PartitionSet partitions) {
    Takeover *takeover = takeover_new();
    takeover->partitions = partitions;
    takeover->high_tick = world->high_tick;
    for (guint i = 0; i < world->jobs->len; i++) {
        Job *job = world->jobs->pdata[i];
        if (!job || !partition_in(partitions, job->partition))
            continue;
        g_ptr_array_add(takeover->jobs, job_ref(job));
        const JobState *stored = stored_state(world, job->id);
        if (!stored)
            continue;
        JobState state = *stored;
        state.detail = state.detail ? g_ref_string_acquire(state.detail) : NULL;
        g_array_append_val(takeover->states, state);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->open_rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        if (partition_in(partitions, run_id_partition(((const Row *)row)->run.id)))
            append_copy(takeover->runs, row);
    g_array_sort(takeover->runs, compare_ids);
    return takeover;
}

const Run *stored_run(const World *world, int64_t run_id) {
    const Row *row = g_hash_table_lookup(world->rows, &run_id);
    return row ? &row->run : NULL;
}

const JobState *stored_state(const World *world, int32_t job_id) {
    return g_hash_table_lookup(world->states, GINT_TO_POINTER(job_id));
}

static int compare_pointed_ids(const void *a, const void *b) {
    return compare_ids(*(const Run *const *)a, *(const Run *const *)b);
}

GPtrArray *stored_runs(const World *world, int32_t job_id) {
    GPtrArray *runs = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, world->rows);
    for (void *row; g_hash_table_iter_next(&iterator, NULL, &row);)
        if (!job_id || ((Row *)row)->run.job_id == job_id)
            g_ptr_array_add(runs, &((Row *)row)->run);
    g_ptr_array_sort(runs, compare_pointed_ids);
    return runs;
}
