#include "model/batch/batch.h"

static void mail_clear(void *item) {
    Mail *mail = item;
    g_free(mail->to);
    g_free(mail->body);
}

static void run_change_clear(void *item) {
    run_clear(&((RunChange *)item)->run);
}

GArray *mail_array_new(void) {
    GArray *mail = g_array_new(false, true, sizeof(Mail));
    g_array_set_clear_func(mail, mail_clear);
    return mail;
}

Batch *batch_new(void) {
    Batch *batch = g_new0(Batch, 1);
    batch->runs = g_array_new(false, true, sizeof(RunChange));
    g_array_set_clear_func(batch->runs, run_change_clear);
    batch->states = job_state_array_new();
    batch->notices = g_array_new(false, true, sizeof(Notice));
    batch->mail = mail_array_new();
    batch->applied_mail = g_array_new(false, true, sizeof(int64_t));
    batch->recalls = g_array_new(false, true, sizeof(int64_t));
    batch->draws = g_array_new(false, true, sizeof(DelayedDraw));
    batch->new_keys = firing_key_array_new();
    batch->ended_keys = g_array_new(false, true, sizeof(int64_t));
    batch->freed_keys = g_array_new(false, true, sizeof(int64_t));
    batch->key_places = g_hash_table_new(g_str_hash, g_str_equal);
    batch->freed_index = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return batch;
}

void batch_free(Batch *batch) {
    if (!batch)
        return;
    g_clear_pointer(&batch->runs, g_array_unref);
    g_clear_pointer(&batch->states, g_array_unref);
    g_clear_pointer(&batch->notices, g_array_unref);
    g_clear_pointer(&batch->mail, g_array_unref);
    g_clear_pointer(&batch->applied_mail, g_array_unref);
    g_clear_pointer(&batch->recalls, g_array_unref);
    g_clear_pointer(&batch->draws, g_array_unref);
    g_clear_pointer(&batch->new_keys, g_array_unref);
    g_clear_pointer(&batch->ended_keys, g_array_unref);
    g_clear_pointer(&batch->freed_keys, g_array_unref);
    g_clear_pointer(&batch->key_places, g_hash_table_unref);
    g_clear_pointer(&batch->freed_index, g_hash_table_unref);
    g_free(batch);
}

bool batch_has_writes(const Batch *batch) {
    return batch->runs->len || batch->states->len || batch->notices->len || batch->mail->len ||
           batch->applied_mail->len;
}

void batch_add_key(Batch *batch, const FiringKey *key) {
    FiringKey copy = *key;
    copy.name = g_strdup(key->name);
    g_hash_table_insert(batch->key_places, copy.name, GUINT_TO_POINTER(batch->new_keys->len));
    g_array_append_val(batch->new_keys, copy);
}

void batch_free_key(Batch *batch, int64_t firing) {
    g_hash_table_add(batch->freed_index, g_memdup2(&firing, sizeof firing));
    g_array_append_val(batch->freed_keys, firing);
}

const FiringKey *batch_key_now(const Batch *batch, const FiringKey *stored) {
    void *place = NULL;
    const FiringKey *key =
        g_hash_table_lookup_extended(batch->key_places, stored->name, NULL, &place)
            ? &g_array_index(batch->new_keys, FiringKey, GPOINTER_TO_UINT(place))
            : stored;
    return g_hash_table_contains(batch->freed_index, &key->firing) ? NULL : key;
}

Definitions *definitions_new(void) {
    Definitions *definitions = g_new0(Definitions, 1);
    definitions->apps = g_ptr_array_new_with_free_func((GDestroyNotify)app_unref);
    definitions->removed_apps = g_array_new(false, true, sizeof(int32_t));
    definitions->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    definitions->removed_jobs = g_array_new(false, true, sizeof(int32_t));
    return definitions;
}

void definitions_free(Definitions *definitions) {
    if (!definitions)
        return;
    g_clear_pointer(&definitions->apps, g_ptr_array_unref);
    g_clear_pointer(&definitions->removed_apps, g_array_unref);
    g_clear_pointer(&definitions->calendars, g_hash_table_unref);
    g_clear_pointer(&definitions->jobs, g_ptr_array_unref);
    g_clear_pointer(&definitions->removed_jobs, g_array_unref);
    g_clear_pointer(&definitions->targets, g_hash_table_unref);
    g_free(definitions);
}

Takeover *takeover_new(void) {
    Takeover *takeover = g_new0(Takeover, 1);
    takeover->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    takeover->states = job_state_array_new();
    takeover->runs = run_array_new();
    takeover->delays = g_array_new(false, true, sizeof(Delay));
    return takeover;
}

void takeover_free(Takeover *takeover) {
    if (!takeover)
        return;
    g_clear_pointer(&takeover->jobs, g_ptr_array_unref);
    g_clear_pointer(&takeover->states, g_array_unref);
    g_clear_pointer(&takeover->runs, g_array_unref);
    g_clear_pointer(&takeover->delays, g_array_unref);
    g_free(takeover);
}
