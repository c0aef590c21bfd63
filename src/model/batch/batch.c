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
    g_free(batch);
}

bool batch_has_writes(const Batch *batch) {
    return batch->runs->len || batch->states->len || batch->notices->len || batch->mail->len ||
           batch->applied_mail->len;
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
    return takeover;
}

void takeover_free(Takeover *takeover) {
    if (!takeover)
        return;
    g_clear_pointer(&takeover->jobs, g_ptr_array_unref);
    g_clear_pointer(&takeover->states, g_array_unref);
    g_clear_pointer(&takeover->runs, g_array_unref);
    g_free(takeover);
}
